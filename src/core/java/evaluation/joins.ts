import { type Instance, ITEMS, type Unknown, type Value } from './values.ts';

// What is known of a value where two paths meet, and of one that is computed from unknown ones.

/** Past this many objects, a call on the value is no longer followed into each of them. */
const MOST_OPTIONS = 8;
/** Past this many, they are put into one object that holds them, so that adding another stays cheap. */
const MOST_LISTED = 64;
const BUNDLE = '(objects)';
const LONGEST_EXPRESSION = 2000;

/** Why a value is unknown, without what it may be. */
export const causeOf = ({ reason, at, needs, isAmbient }: Unknown): Unknown => ({
  kind: 'unknown',
  reason,
  at,
  needs,
  isAmbient,
});

export const firstUnknown = (values: readonly (Value | undefined)[]): Unknown | undefined =>
  values.find((value) => value?.kind === 'unknown');

export function expressionOf(value: Value | undefined): string | undefined {
  if (value?.kind === 'string') return JSON.stringify(value.text);
  if (value?.kind === 'primitive') return String(value.value);
  return value?.kind === 'null' ? 'null' : value?.kind === 'unknown' ? value.expression : undefined;
}

export function expressionFrom(operator: string, parts: readonly (string | undefined)[]): string | undefined {
  if (parts.includes(undefined)) return undefined;
  const isInfix = parts.length > 1 && /^\W+$/.test(operator);
  const text = isInfix ? `(${parts.join(` ${operator} `)})` : `${operator}(${parts.join(', ')})`;
  return text.length > LONGEST_EXPRESSION ? undefined : text;
}

/** The result of an operation that depends on its operands alone, one of which is not known. */
export function derived(operator: string, operands: readonly Value[]): Unknown {
  const from = firstUnknown(operands);
  if (!from) return { kind: 'unknown', reason: `the result of ${operator} is not known` };
  const expression = from.expression && expressionFrom(operator, operands.map(expressionOf));
  return { ...causeOf(from), expression };
}

export function sameReference(left: Value, right: Value): boolean | undefined {
  if (left.kind === 'unknown' || right.kind === 'unknown') return left === right || undefined;
  if (left.kind === 'null' || right.kind === 'null') return left.kind === right.kind;
  if (left.kind === 'object' && right.kind === 'object')
    return left === right || (left.isOpaque || right.isOpaque ? undefined : false);
  return left.kind === right.kind && sameValue(left, right) ? undefined : false;
}

/** Whether one can stand for the other. */
export function sameValue(left: Value | undefined, right: Value | undefined): boolean {
  if (left === right) return true;
  if (left?.kind === 'primitive')
    return right?.kind === 'primitive' && left.type === right.type && Object.is(left.value, right.value);
  if (left?.kind === 'string') return right?.kind === 'string' && left.text === right.text;
  return left?.kind === 'null' && right?.kind === 'null';
}

/** The objects that a value is or holds, without looking into them. */
export function referencesIn(value: Value | undefined): readonly Instance[] {
  if (value?.kind === 'object') return [value];
  if (value?.kind === 'items') return value.items.flatMap(referencesIn);
  return (value?.kind === 'unknown' && value.options) || [];
}

const isClosed = (value: Value | undefined): boolean =>
  value?.kind === 'object' || value?.kind === 'null' || (value?.kind === 'unknown' && value.isClosed === true);

export const isBundle = ({ className }: Instance): boolean => className === BUNDLE;

/** An unknown value that may be, or hold, any of these. */
export function anyOf(values: readonly (Value | undefined)[], cause: Unknown): Unknown {
  const options = [...new Set(values.flatMap(referencesIn))];
  const all = { ...causeOf(cause), options, isClosed: values.every(isClosed) && options.length <= MOST_OPTIONS };
  if (options.length <= MOST_LISTED) return all;
  return { ...all, options: [{ kind: 'object', className: BUNDLE, slots: new Map([[ITEMS, all]]) }] };
}

export const firstItem = (contents: Value | undefined): Value | undefined =>
  contents?.kind === 'items' ? contents.items[0] : contents?.kind === 'unknown' ? contents.first : undefined;

export function join(left: Value | undefined, right: Value | undefined, cause: Unknown): Value | undefined {
  if (sameValue(left, right)) return left;
  if (left?.kind === 'items' && right?.kind === 'items' && left.items.length === right.items.length)
    return { kind: 'items', items: left.items.map((item, at) => join(item, right.items[at], cause)!) };
  const expression = cause.expression && expressionFrom('?:', [expressionOf(left), expressionOf(right)]);
  const first = sameValue(firstItem(left), firstItem(right)) ? firstItem(left) : undefined;
  return { ...anyOf([left, right], firstUnknown([left, right]) ?? cause), expression, first };
}

/** Whether another round of a loop would see nothing new. Objects of a class that was seen before are not new. */
export function covers(old: Value | undefined, next: Value | undefined): boolean {
  if (sameValue(old, next)) return true;
  if (old?.kind === 'items' && next?.kind === 'items')
    return old.items.length === next.items.length && old.items.every((item, at) => covers(item, next.items[at]));
  if (old?.kind !== 'unknown' || (old.isClosed && !isClosed(next))) return false;
  if (old.first && !sameValue(old.first, firstItem(next))) return false;
  const seen = new Set(referencesIn(old).map(({ className }) => className));
  return referencesIn(next).every(({ className }) => seen.has(className));
}
