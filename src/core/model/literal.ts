import { isInteger, isNumber, isSafeNumber, parse } from 'lossless-json';
import { shallowJson } from '../io/limits.ts';
import type { Decimal } from './numbers.ts';
import { isArray, isObject, type Value } from './value.ts';

// A literal is a value as a person wrote it, before its type is known: JSON in which no number has lost a digit.

/** A number that a double would print otherwise, such as 12.50. It is plain data, so that it crosses threads. */
export type Digits = { readonly '@number': string };

export function isDigits(literal: unknown): literal is Digits {
  const digits = (literal as Partial<Digits> | null | undefined)?.['@number'];
  return typeof digits === 'string' && isNumber(digits);
}

export function numberLiteral(text: string): number | bigint | Digits {
  if (isInteger(text) && !Number.isSafeInteger(Number(text))) return BigInt(text);
  return String(Number(text)) === text ? Number(text) : { '@number': text };
}

/** The text of a literal that was written as a number. */
export function digitsOf(literal: Value): string | undefined {
  if (typeof literal === 'number' || typeof literal === 'bigint') return String(literal);
  return isDigits(literal) ? literal['@number'] : undefined;
}

const STRING_OR_BARE_NAME = /"(?:[^"\\]|\\.)*"?|(?<=[{,]\s{0,20})([^\s"{}[\],:]+)(?=\s*:)/g;

/** Reads JSON, whose names may lack their quotes as they do in the table. Throws `SyntaxError`. */
export function parseLiteral(text: string): Value {
  const json = text.replace(STRING_OR_BARE_NAME, (found, name?: string) => (name ? JSON.stringify(name) : found));
  return parse(shallowJson(json), null, numberLiteral) as Value;
}

/** The exact number that a text such as `-1.50e3` stands for. */
export function decimalOf(text: string): Decimal | undefined {
  const [, sign, whole = '', fraction = '', exponent] =
    /^([+-]?)(\d*)(?:\.(\d+))?(?:e([+-]?\d{1,4}))?$/i.exec(text) ?? [];
  if (whole + fraction === '') return undefined;
  return { unscaled: BigInt(`${sign}${whole}${fraction}`), scale: fraction.length - Number(exponent ?? 0) };
}

/** The unscaled value at another scale, cut toward zero. */
export function rescaled({ unscaled, scale }: Decimal, to: number): bigint {
  return to >= scale ? unscaled * 10n ** BigInt(to - scale) : unscaled / 10n ** BigInt(scale - to);
}

export function compareDecimals(left: Decimal, right: Decimal): number {
  const scale = Math.max(left.scale, right.scale);
  return Math.sign(Number(rescaled(left, scale) - rescaled(right, scale)));
}

/** For a place whose type is not known. A number that a double would round stays its digits, as a string. */
export function untyped(literal: Value): Value {
  if (isDigits(literal)) return isSafeNumber(literal['@number']) ? Number(literal['@number']) : literal['@number'];
  if (isArray(literal)) return literal.map(untyped);
  if (!isObject(literal)) return literal;
  return Object.fromEntries(Object.entries(literal).map(([name, member]) => [name, untyped(member)]));
}
