import { isNumber } from 'lossless-json';
import { InputError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import type { Comparison, Condition } from '../../plan/conditions.ts';
import { numberLiteral, parseLiteral } from '../../model/literal.ts';
import type { Value } from '../../model/value.ts';

const FIELD = /@?key group(?![\w.])|(?:`[^`]+`|[^\s=!<>"'`()])+/y;
const COMPARISON = /[!<>=]=|[=<>](?![=<>])|(?:contains|starts-with|in|not\s+in)(?![\w-])/iy;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/y;
const QUOTED = /'(?:[^']|'')*'/y;
const JSON_PIECE = /"(?:[^"\\]|\\.)*"|[^"]/y;
/** Bytes as the table shows them, and a date with its time, have spaces but need no quotes. */
const SPACED = /(?:[\da-f]{2}(?: [\da-f]{2})+|\d{4}-\d\d-\d\d \d\d:[\d:.Z+-]+)(?![^\s),])/iy;
const WORD = /[^\s"'()=<>&|“”‘’]+/y;
const ITEM = /[^\s"'()=<>&|“”‘’,\]]+/y;
const AND = /and(?![^\s`(])|&&/iy;
const OR = /or(?![^\s`(])|\|\|/iy;
/** Before a comparison, it is the name of a field. */
const NOT = /not(?![^\s`(])(?!\s*[!<>=])|!(?!=)/iy;
const SPACE = /\s*/y;

function wordValue(word: string): Value {
  if (/^-?\d+(,\d+)+(\.\d+)?$/.test(word))
    throw new InputError(`Write ${word} with a decimal point and no commas, or in quotes if it is text.`);
  if (word !== 'null' && word.toLowerCase() === 'null')
    throw new InputError(`Write null in lower case, or "${word}" in quotes if it is text.`);
  return isNumber(word) ? numberLiteral(word) : /^(true|false|null)$/.test(word) ? parseLiteral(word) : word;
}

export function jsonLiteral(json: string): Value {
  try {
    return parseLiteral(json);
  } catch (error) {
    if (error instanceof SyntaxError) throw new InputError(`${json} is not valid JSON: ${error.message}.`);
    throw error;
  }
}

/** Reads `age > 30 and (tier in (GOLD, SILVER) or not active = true)` as the conditions of a plan, which must all hold. */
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
  const separated = <Item>(item: () => Item, separator: RegExp): Item[] => {
    const items = [item()];
    while (token(separator)) items.push(item());
    return items;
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

  function value(word: RegExp): Value {
    const quoted = token(QUOTED);
    if (quoted !== undefined) return quoted.slice(1, -1).replaceAll("''", "'");
    const json = text[at] === '[' || text[at] === '{' ? bracketed() : match(JSON_STRING);
    if (json !== undefined) return jsonLiteral(json);
    if (text[at] === '"' || text[at] === "'") expected('a closing quote for the text');
    return match(SPACED) ?? wordValue(match(word) ?? expected('a value, such as 30, "Utrecht" or null,'));
  }

  function values(): Value[] {
    const opening = token(/[([]/y) ?? expected('a list of values, such as (1, 2),');
    const items = separated(() => value(ITEM), /,/y);
    if (!token(opening === '(' ? /\)/y : /]/y)) expected('a comma or a closing bracket');
    return items;
  }

  function comparison(): Condition {
    const field = (token(FIELD) ?? expected('the name of a field')).replaceAll('`', '');
    const written = token(COMPARISON) ?? expected(`=, !=, <, <=, >, >=, in, contains or starts-with after ${field},`);
    const is = written.toLowerCase().replace('==', '=');
    if (is.startsWith('not')) return { not: { field, is: 'in', value: values() } };
    return { field, is: is as Comparison['is'], value: is === 'in' ? values() : value(WORD) };
  }

  function term(depth: number): Condition {
    if (depth > LIMITS.nesting) throw new InputError(`The condition nests more than ${LIMITS.nesting} levels.`);
    if (token(NOT)) return { not: term(depth + 1) };
    if (!match(/\(/y)) return comparison();
    const inner = alternatives(depth + 1);
    if (!token(/\)/y)) expected('"and", "or" or a closing parenthesis');
    return inner;
  }

  function alternatives(depth: number): Condition {
    const or = separated((): Condition => {
      const and = separated(() => term(depth), AND);
      return and.length > 1 ? { and } : and[0]!;
    }, OR);
    return or.length > 1 ? { or } : or[0]!;
  }

  const whole = alternatives(0);
  if (at < text.length) expected('"and" or "or", or quotes around a text with spaces,');
  return 'and' in whole ? [...whole.and] : [whole];
}
