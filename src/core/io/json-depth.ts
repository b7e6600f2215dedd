import { LIMITS } from './limits.ts';

/** Gives JSON text back if recursive code can walk it. Otherwise throws as the JSON parser does, with a position. */
export function shallowJson(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"?|[[\]{}]/g)) {
    if (token === ']' || token === '}') depth--;
    else if (token[0] !== '"' && ++depth > LIMITS.jsonNesting)
      throw new SyntaxError(`More than ${LIMITS.jsonNesting} levels are nested at position ${index}`);
  }
  return text;
}
