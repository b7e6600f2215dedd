import { ValueError } from '../io/errors.ts';
import { conforms, type DataType, isTime, type RecordType, type TimeType, TYPES } from './data-type.ts';
import { compareDecimals, decimalOf, digitsOf, rescaled } from './literal.ts';
import { asNanos, nanosOf } from './parse-time.ts';
import { asDecimal, asText, parseValue } from './parse-value.ts';
import { excerpt, isArray, isObject, isRaw, type RawValue, type Value, type ValueObject } from './value.ts';

/** Negative if a stored value, which is not null, comes before the bound. NaN where the two have no order. */
export type Order = (stored: Value) => number;

const order = <T>(left: T, right: T): number => (left < right ? -1 : left > right ? 1 : 0);

export function undecided(raw: RawValue): ValueError {
  return new ValueError(`the condition cannot be decided on bytes that are not decoded. ${raw['@reason']}`);
}

function integerOrder(literal: Value, type: DataType & { kind: 'integer' }): Order {
  const bound = asDecimal(literal, type);
  const whole = rescaled(bound, 0);
  const atWhole = compareDecimals({ unscaled: whole, scale: 0 }, bound);
  const near = type.bits === 64 ? whole : Number(whole);
  return (stored) => order(stored as number | bigint, near) || atWhole;
}

function decimalOrder(literal: Value, type: DataType): Order {
  const bound = asDecimal(literal, type);
  // Rounding keeps the order, so the digits are needed only where the doubles are equal.
  const near = Number(`${bound.unscaled}e${-bound.scale}`);
  return (stored) => order(Number(stored), near) || compareDecimals(decimalOf(stored as string)!, bound);
}

function floatOrder(literal: Value, type: DataType): Order {
  // A bound beyond the type's range has no nearest value, and is still a bound.
  const near = Number(asText(literal));
  const isBeyond = !Number.isNaN(near) && near !== 0 && [0, Infinity].includes(Math.abs(Math.fround(near)));
  const bound = isBeyond ? near : Number(parseValue(literal, type));
  if (Number.isNaN(bound)) throw new ValueError('NaN has no order. Write = NaN or != NaN');
  return (stored) => (stored === 'NaN' ? Number.NaN : order(Number(stored), bound));
}

/** Up to the minutes, times of four-digit years sort as their text does. */
const SORTABLE_LENGTH = 'yyyy-mm-ddThh:mm'.length;

function timeOrder(literal: Value, { kind }: TimeType): Order {
  const bound = asNanos(literal, kind);
  const exact: Order = (stored) => {
    if (typeof stored !== 'string') return Number.NaN;
    const nanos = nanosOf(stored, kind);
    if (nanos === undefined)
      throw new ValueError(`the condition cannot be decided on ${stored}, whose offset is not known`);
    return order(nanos, bound);
  };
  if (kind !== 'instant' && kind !== 'date-time' && kind !== 'date') return exact;
  const inUtc = parseValue(literal, TYPES.instant) as string;
  if (inUtc[4] !== '-') return exact;
  const length = kind === 'date' ? inUtc.indexOf('T') : SORTABLE_LENGTH;
  const start = inUtc.slice(0, length);
  return (stored) =>
    (typeof stored === 'string' && stored[4] === '-' && order(stored.slice(0, length), start)) || exact(stored);
}

/** Without a type, each stored value shows what it is: big numbers and times are strings, and sort as what they are. */
function opaqueOrder(literal: Value): Order {
  const text = asText(literal);
  const [decimal, nanos] = [decimalOf(text), nanosOf(text, 'instant')];
  return (stored) => {
    if (typeof stored === 'object' || typeof stored === 'boolean') return Number.NaN;
    const number = decimal && decimalOf(String(stored));
    if (number) return compareDecimals(number, decimal);
    if (decimal && (stored === 'Infinity' || stored === '-Infinity')) return Number(stored);
    if (typeof stored !== 'string' || typeof literal !== 'string') return Number.NaN;
    const time = nanos === undefined ? undefined : nanosOf(stored, 'instant');
    return time === undefined ? order(stored, text) : order(time, nanos!);
  };
}

/** A bound need not be a value of the type: an int may be below 30.5. Throws `ValueError`. */
export function orderAgainst(literal: Value, type: DataType): Order {
  if (isTime(type)) return timeOrder(literal, type);
  switch (type.kind) {
    case 'opaque':
      return opaqueOrder(literal);
    case 'integer':
      return integerOrder(literal, type);
    case 'big-integer':
    case 'decimal':
      return decimalOrder(literal, type);
    case 'float':
      return floatOrder(literal, type);
    case 'string':
    case 'char':
    case 'uuid':
    case 'enum': {
      if (type.kind === 'string' && digitsOf(literal) !== undefined)
        throw new ValueError(
          `it is text, in which "9" comes after "10". To compare letter by letter, write "${excerpt(literal)}" in quotes`,
        );
      const bound = type.kind === 'string' ? asText(literal) : parseValue(literal, type);
      return (stored) => order(stored, bound);
    }
    default:
      throw new ValueError('its values have no order. Compare them with =, != or in');
  }
}

/** Whether two decoded values are the very same, as keys must be: 12.5 and 12.50 are two keys. */
export function sameValue(left: Value | undefined, right: Value | undefined): boolean {
  if (typeof left !== 'object' || typeof right !== 'object' || !left || !right) return Object.is(left, right);
  const names = Object.keys(left);
  return (
    isArray(left) === isArray(right) &&
    names.length === Object.keys(right).length &&
    names.every((name) => sameValue((left as ValueObject)[name], (right as ValueObject)[name]))
  );
}

type Same = (stored: Value, wanted: Value) => boolean;

function sameItems(stored: Value | undefined, wanted: Value | undefined, typeAt: (index: number) => DataType): boolean {
  if (!isArray(stored) || !isArray(wanted) || stored.length !== wanted.length) return false;
  return stored.every((item, index) => equalValues(item, wanted[index]!, typeAt(index)));
}

function sameInAnyOrder(stored: Value, wanted: Value, same: Same): boolean {
  if (!isArray(stored) || !isArray(wanted) || stored.length !== wanted.length) return false;
  const left = new Set(wanted.keys());
  return stored.every((item) => {
    for (const index of left) if (same(item, wanted[index]!)) return left.delete(index);
    return false;
  });
}

function sameMembers(stored: Value, wanted: Value, type: RecordType | undefined): boolean {
  if (!isObject(stored) || !isObject(wanted)) return false;
  const own = '@class' in stored ? type?.subclasses?.find(({ name }) => name === stored['@class']) : type;
  const typeOf = (name: string): DataType => own?.fields.find((field) => field.name === name)?.type ?? TYPES.opaque;
  const names = Object.keys(stored);
  return (
    names.length === Object.keys(wanted).length &&
    names.every((name) => Object.hasOwn(wanted, name) && equalValues(stored[name]!, wanted[name]!, typeOf(name)))
  );
}

function sameUntyped(stored: Value, wanted: Value): boolean {
  if (isArray(stored)) return sameItems(stored, wanted, () => TYPES.opaque);
  if (typeof stored === 'object' || typeof wanted === 'object') return sameMembers(stored, wanted, undefined);
  // Two strings are equal only letter for letter, as "007" is not "7", unless they are one instant.
  if (typeof stored === 'string' && typeof wanted === 'string' && !/^\d{4}-.+T.+Z$/.test(stored)) return false;
  return String(stored) === String(wanted) || opaqueOrder(wanted)(stored) === 0;
}

/** Whether two values mean the same: 12.5 is 12.50, and the order within a map or a set does not count. */
export function equalValues(stored: Value, wanted: Value, type: DataType): boolean {
  if (stored === wanted) return true;
  if (isRaw(stored) && wanted !== null) throw undecided(stored);
  if (stored === null || wanted === null) return false;
  switch (type.kind) {
    case 'decimal':
      return Number(stored) === Number(wanted) && decimalOrder(wanted, type)(stored) === 0;
    case 'zoned-date-time':
    case 'offset-time':
      return timeOrder(wanted, type)(stored) === 0;
    case 'list':
      if (!type.isSet) return sameItems(stored, wanted, () => type.element);
      return sameInAnyOrder(stored, wanted, (left, right) => equalValues(left, right, type.element));
    case 'map':
      return sameInAnyOrder(stored, wanted, (left, right) =>
        sameItems(left, right, (side) => (side ? type.value : type.key)),
      );
    case 'record': {
      const typeAt = (index: number): DataType => type.fields[index]!.type;
      if (type.form === 'object') return sameMembers(stored, wanted, type);
      if (type.form === 'tuple') return sameItems(stored, wanted, typeAt);
      const [row, other] = [stored, wanted] as [ValueObject, ValueObject];
      return row.kind === other.kind && sameItems(row.fields, other.fields, typeAt);
    }
    case 'union': {
      if (isObject(wanted) && '@type' in wanted) return equalValues(stored, wanted.value!, type);
      return type.branches.some(
        (branch) => conforms(stored, branch) && conforms(wanted, branch) && equalValues(stored, wanted, branch),
      );
    }
    case 'opaque':
      return sameUntyped(stored, wanted);
    default:
      return false;
  }
}
