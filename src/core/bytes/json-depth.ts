import { LIMITS } from './limits.ts';

// Avro's own parser has the same bound. One record within another takes up to four levels.
const MAX_DEPTH = 5 * LIMITS.nesting;

/** Gives JSON text back if recursive code can walk it. Otherwise throws as the JSON parser does, with a position. */
export function shallowJson(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"?|[[\]{}]/g)) {
    if (token === ']' || token === '}') depth--;
    else if (token[0] !== '"' && ++depth > MAX_DEPTH)
      throw new SyntaxError(`More than ${MAX_DEPTH} levels are nested at position ${index}`);
  }
  return text;
}
