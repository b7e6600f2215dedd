import { ValueError } from '../../io/errors.ts';
import { floatValue, formatDecimal, parseDecimal } from '../../model/numbers.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { formatInstant, instantOfMillis } from '../../model/time-text.ts';
import { asArray, excerpt, misfit, type Value } from '../../model/value.ts';
import { PRIMITIVE_ARRAYS, STRING_ARRAY } from '../basic/arrays.ts';
import { BIG_DECIMAL, BIG_INTEGER } from '../basic/big-numbers.ts';
import { BOOLEAN, BYTE, CHAR, DOUBLE, FLOAT, INT, LONG, PRIMITIVES, SHORT } from '../basic/primitives.ts';
import { STRING } from '../basic/string.ts';
import { DATE, exactMillis, INSTANT, SQL_DATE, SQL_TIME, SQL_TIMESTAMP, TIMES } from '../basic/times.ts';

/** Turns a value that is not null into one of another type, or throws `ValueError` where that would change it. */
export type Convert = (value: Value) => Value;

type Kind = 'whole' | 'floating' | 'big' | 'text' | 'boolean' | 'char' | 'enum' | 'instant' | 'local time';

const kinds = (kind: Kind, snapshots: readonly TypeSerializerSnapshot[]): [string, Kind][] =>
  snapshots.map(({ className }) => [className, kind]);

const KINDS = new Map([
  ...kinds('local time', TIMES),
  ...kinds('instant', [INSTANT, DATE, SQL_DATE, SQL_TIME, SQL_TIMESTAMP]),
  ...kinds('whole', [BYTE, SHORT, INT, LONG]),
  ...kinds('floating', [FLOAT, DOUBLE]),
  ...kinds('big', [BIG_INTEGER, BIG_DECIMAL]),
  ...kinds('text', [STRING]),
  ...kinds('boolean', [BOOLEAN]),
  ...kinds('char', [CHAR]),
]);

// A byte[] is left out: its value is one base64 string, not an array.
const ELEMENTS = new Map<string, TypeSerializerSnapshot>([
  [STRING_ARRAY.className, STRING],
  ...(['boolean', 'char', 'short', 'int', 'long', 'float', 'double'] as const).map(
    (name) => [PRIMITIVE_ARRAYS[name].className, PRIMITIVES[name]] as const,
  ),
]);

const kindOf = (snapshot: TypeSerializerSnapshot): Kind | undefined =>
  snapshot.enumType ? 'enum' : KINDS.get(snapshot.className);
/** A single value of Flink's own, such as a number, a time or a constant. */
export const isScalar = (snapshot: TypeSerializerSnapshot): boolean => kindOf(snapshot) !== undefined;
const isNumber = (kind: Kind | undefined): boolean => kind === 'whole' || kind === 'floating' || kind === 'big';
const same: Convert = (value) => value;
const textOf = (value: Value): string => String(value as string | number | bigint | boolean);

/** Plain digits for a number, or for a text that holds one, with any exponent applied. */
function plainDigits(value: Value): string {
  const [, digits, exponent = '0'] = /^([+-]?\d+(?:\.\d+)?)(?:[eE]([+-]?\d{1,3}))?$/.exec(textOf(value)) ?? [];
  if (digits === undefined) throw misfit(value, 'a number with digits');
  const { unscaled, scale } = parseDecimal(digits);
  return formatDecimal({ unscaled, scale: scale - Number(exponent) });
}

const withoutTrailingZeros = (digits: string): string => (digits.includes('.') ? digits.replace(/\.?0*$/, '') : digits);

function toWhole(value: Value): bigint {
  if (typeof value === 'bigint' || Number.isInteger(value)) return BigInt(value as number | bigint);
  const digits = withoutTrailingZeros(plainDigits(value));
  if (digits.includes('.')) throw misfit(value, 'a whole number');
  return BigInt(digits);
}

/** A number fits if it is exactly the result, or is the decimal that the result prints as. */
function toFloating(value: Value, isFloat: boolean): Value {
  if (value === 'NaN' || value === 'Infinity' || value === '-Infinity') return value;
  const digits = withoutTrailingZeros(plainDigits(value));
  const nearest = isFloat ? Math.fround(Number(value)) : Number(value);
  const fits = (): boolean => {
    if (nearest === value) return true;
    if (typeof value === 'bigint' || Number.isSafeInteger(value)) return BigInt(nearest) === BigInt(digits);
    return withoutTrailingZeros(plainDigits(isFloat ? floatValue(nearest) : nearest)) === digits;
  };
  if (!Number.isFinite(nearest) || !fits())
    throw new ValueError(`${excerpt(value)} would lose digits as a ${isFloat ? 'float' : 'double'}`);
  return nearest;
}

/** As Java's `Double.toString`, with the shortest digits. */
function floatingText(value: Value): string {
  if (typeof value !== 'number') return textOf(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits, exponent] = plain ? [String(value)] : value.toExponential().split('e');
  return `${digits}${digits!.includes('.') ? '' : '.0'}${plain ? '' : `E${Number(exponent)}`}`;
}

function toBoolean(value: Value): boolean {
  const text = textOf(value).toLowerCase();
  if (text !== 'true' && text !== 'false') throw misfit(value, '"true" or "false"');
  return text === 'true';
}

function toNumber(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot): Convert {
  // A float is shown by its shortest digits, but Java widens its exact value.
  const exact =
    old.className === FLOAT.className
      ? (value: Value) => (typeof value === 'number' ? Math.fround(value) : value)
      : same;
  if (kindOf(next) === 'floating') return (value) => toFloating(exact(value), next.className === FLOAT.className);
  if (next.className === BIG_DECIMAL.className) return plainDigits;
  return (value) => toWhole(exact(value));
}

/** Undefined where no conversion is offered. The new type's serializer checks ranges and names. */
export function converter(old: TypeSerializerSnapshot, next: TypeSerializerSnapshot): Convert | undefined {
  const [oldElement, newElement] = [ELEMENTS.get(old.className), ELEMENTS.get(next.className)];
  if (oldElement && newElement) {
    const convert = converter(oldElement, newElement);
    return convert && ((array) => asArray(array).map((element) => (element === null ? null : convert(element))));
  }
  const [from, to] = [kindOf(old), kindOf(next)];
  if (from === undefined || to === undefined) return undefined;
  if (isNumber(to) && (isNumber(from) || from === 'text')) return toNumber(old, next);
  if (to === 'text') return from === 'floating' ? floatingText : textOf;
  if (from === 'text') return to === 'boolean' ? toBoolean : same;
  if (from === 'instant' && to === 'instant') return same;
  if (from === 'instant' && next.className === LONG.className) return exactMillis;
  if (to === 'instant' && old.className === LONG.className)
    return (millis) => formatInstant(instantOfMillis(millis as bigint));
  return undefined;
}
