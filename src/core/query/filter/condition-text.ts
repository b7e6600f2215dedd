import { isNumber, isSafeNumber } from 'lossless-json';
import { InputError } from '../../bytes/errors.ts';
import type { Condition } from '../../evolution/plan/schema.ts';
import { parseJson } from '../../evolution/plan/text.ts';
import type { Value } from '../../serializers/value.ts';

const FIELD = /`[^`]+`|[^\s=!<>"'`()]+/y;
const COMPARISON = /[!<>=]=|[=<>](?![=<>])|(?:contains|starts-with)(?![\w-])/iy;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/y;
const QUOTED = /'(?:[^']|'')*'/y;
const JSON_PIECE = /"(?:[^"\\]|\\.)*"|[^"]/y;
const WORD = /[^\s"'()=<>&|“”‘’]+/y;
const AND = /and(?![^\s`])|&&/iy;
const OR = /or\b|\|\|/iy;
const SPACE = /\s*/y;

/** A decimal that a double would round stays text, which conditions compare digit by digit. */
function wordValue(word: string): Value {
  if (/^-?\d+(,\d+)+(\.\d+)?$/.test(word))
    throw new InputError(`Write ${word} with a decimal point and no commas, or in quotes if it is text.`);
  const isExactNumber = isNumber(word) && (!word.includes('.') || isSafeNumber(word));
  return isExactNumber || /^(true|false|null)$/.test(word) ? parseJson(word, word) : word;
}

/** Reads `age > 30 and address.city = "Utrecht"` as the conditions of a plan. */
export function parseConditions(text: string): Condition[] {
  let at = 0;
  const match = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(text)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  const token = (pattern: RegExp): string | undefined => {
    match(SPACE);
    return match(pattern);
  };
  const expected = (what: string): never => {
    const place = at < text.length ? `at column ${at + 1}, before ${text.slice(at, at + 20)}` : 'at its end';
    throw new InputError(`The condition needs ${what} ${place}.`);
  };

  function bracketed(): string {
    const start = at;
    let depth = 0;
    do {
      const piece = match(JSON_PIECE) ?? expected('a closing quote or bracket');
      if (piece === '[' || piece === '{') depth++;
      if (piece === ']' || piece === '}') depth--;
    } while (depth > 0);
    return text.slice(start, at);
  }

  function value(): Value {
    const quoted = token(QUOTED);
    if (quoted !== undefined) return quoted.slice(1, -1).replaceAll("''", "'");
    const json = text[at] === '[' || text[at] === '{' ? bracketed() : match(JSON_STRING);
    if (json !== undefined) return parseJson(json, json);
    if (text[at] === '"' || text[at] === "'") expected('a closing quote for the text');
    return wordValue(match(WORD) ?? expected('a value, such as 30, "Utrecht" or null,'));
  }

  const conditions: Condition[] = [];
  do {
    const field = (token(FIELD) ?? expected('the name of a field')).replaceAll('`', '');
    const is = token(COMPARISON) ?? expected(`=, !=, <, <=, >, >=, contains or starts-with after ${field},`);
    conditions.push({ field, is: is.toLowerCase().replace('==', '=') as Condition['is'], value: value() });
  } while (token(AND));
  if (match(OR)) throw new InputError('Conditions can only be joined by "and". Filter once for each side of the "or".');
  if (at < text.length) expected('"and", or quotes around a text with spaces,');
  return conditions;
}
