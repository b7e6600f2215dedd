import { InputError, ValueError } from '../bytes/errors.ts';
import type { Entry } from '../savepoint/entry-codec.ts';
import { SCHEMA_SLOTS, type SchemaSlot, type StateSchema } from '../savepoint/state-info.ts';
import { isArray, isObject, isRaw, type Value, type ValuePath } from '../serializers/value.ts';
import { resolveFields } from './field-path.ts';
import type { Condition } from './plan/schema.ts';

const PLAIN_DIGITS = /^-?\d+(\.\d+)?$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)?)?Z?$/;

const order = <T>(left: T, right: T): number => (left < right ? -1 : left > right ? 1 : 0);
const isNumber = (value: Value): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';

/** Exact for decimals of any length. */
function compareDigits(left: string, right: string): number {
  const scale = Math.max(...[left, right].map((digits) => digits.split('.')[1]?.length ?? 0));
  const [scaledLeft, scaledRight] = [left, right].map((digits) => {
    const [whole, fraction = ''] = digits.split('.');
    return BigInt(whole + fraction.padEnd(scale, '0'));
  });
  return order(scaledLeft, scaledRight);
}

/** A time with all its parts written out, so that it sorts as text. */
function sortableTime(text: string): string | undefined {
  const [, date, minutes = '00:00', seconds = '00', fraction = ''] = ISO_TIME.exec(text) ?? [];
  return date && `${date}T${minutes}:${seconds}.${fraction.padEnd(9, '0')}`;
}

/** Undefined for values that have no order between them. Big numbers and times are strings, and sort as what they are. */
function compare(stored: Value, wanted: Value): number | undefined {
  if (isNumber(stored) && isNumber(wanted)) return order(stored, wanted);
  if (typeof stored !== 'string' || !(isNumber(wanted) || typeof wanted === 'string')) return undefined;
  if (PLAIN_DIGITS.test(stored) && PLAIN_DIGITS.test(String(wanted))) return compareDigits(stored, String(wanted));
  if (isNumber(wanted)) return undefined;
  const [storedTime, wantedTime] = [sortableTime(stored), sortableTime(wanted)];
  return storedTime && wantedTime ? order(storedTime, wantedTime) : order(stored, wanted);
}

/** Two strings are equal only letter for letter: "007" is not "7". */
export function sameValue(stored: Value | undefined, wanted: Value | undefined): boolean {
  if (stored === wanted) return true;
  if (stored === undefined || wanted === undefined) return false;
  if (isArray(stored))
    return (
      isArray(wanted) &&
      stored.length === wanted.length &&
      stored.every((item, index) => sameValue(item, wanted[index]))
    );
  if (!isObject(stored)) return isNumber(wanted) && compare(stored, wanted) === 0;
  const names = Object.keys(stored);
  return (
    isObject(wanted) &&
    names.length === Object.keys(wanted).length &&
    names.every((name) => sameValue(stored[name], wanted[name]))
  );
}

const TESTS: Readonly<Record<Condition['is'], (stored: Value, wanted: Value) => boolean>> = {
  '=': sameValue,
  '!=': (stored, wanted) => !sameValue(stored, wanted),
  '<': (stored, wanted) => compare(stored, wanted) === -1,
  '<=': (stored, wanted) => (compare(stored, wanted) ?? 1) <= 0,
  '>': (stored, wanted) => compare(stored, wanted) === 1,
  '>=': (stored, wanted) => (compare(stored, wanted) ?? -1) >= 0,
  contains: (stored, wanted) =>
    isArray(stored)
      ? stored.some((item) => sameValue(item, wanted))
      : typeof stored === 'string' && typeof wanted === 'string' && stored.includes(wanted),
  'starts-with': (stored, wanted) =>
    typeof stored === 'string' && typeof wanted === 'string' && stored.startsWith(wanted),
};

/** A field within a null is null; one that the value lacks, as another subclass would, is undefined. */
function fieldAt(root: Value | undefined, path: ValuePath): Value | undefined {
  let value = root;
  for (let step = 0; ; step++) {
    if (isRaw(value))
      throw new ValueError(`the condition cannot be decided on bytes that are not decoded. ${value['@reason']}`);
    if (step === path.length || value === null) return value;
    if (typeof value !== 'object' || !Object.hasOwn(value, path[step]!)) return undefined;
    value = (value as Record<string | number, Value>)[path[step]!];
  }
}

/** A condition's field, as a member of an entry and a path within it. */
export function locateField(
  schema: StateSchema,
  field: string,
): { readonly slot: SchemaSlot; readonly path: ValuePath } {
  const names = field.split('.');
  const named = SCHEMA_SLOTS.find((slot) => slot === names[0]);
  if (named && named !== 'value' && !schema[named])
    throw new InputError(`This state's entries have no ${named}. For a field of that name, write value.${field}.`);
  const slot = named ?? 'value';
  return { slot, path: resolveFields(schema[slot], named ? names.slice(1) : names) };
}

/** Whether a condition holds for what lies at `path` within a value. */
export function conditionAt({ is, value }: Condition, path: ValuePath): (root: Value | undefined) => boolean {
  const test = TESTS[is];
  return (root) => {
    const stored = fieldAt(root, path);
    return stored !== undefined && test(stored, value);
  };
}

/**
 * Whether all the conditions hold for an entry. For a list state, give it one element as the `value`. Throws
 * `ValueError` where a field lies in bytes that were not decoded.
 */
export function compileConditions(
  conditions: readonly Condition[],
  schema: StateSchema,
): (entry: Partial<Entry>) => boolean {
  const tests = conditions.map((condition) => {
    const { slot, path } = locateField(schema, condition.field);
    const holds = conditionAt(condition, path);
    return (entry: Partial<Entry>): boolean => holds(entry[slot]);
  });
  return (entry) => tests.every((test) => test(entry));
}
