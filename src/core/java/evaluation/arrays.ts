import type { JavaType } from '../model.ts';
import { coerce } from './arithmetic.ts';
import { defaultOf, escape, primitive, Unknowable, unknown, type Value, wholeNumber } from './values.ts';

const MAX_ITEMS = 10_000;

/** An item that is the object itself could be reached by any code that gets the array. */
export function storable(value: Value): Value {
  return value.kind === 'this' ? escape([value], 'it is stored') : value;
}

export function arrayOf(component: JavaType, items: readonly Value[]): Value {
  return { kind: 'array', component, contents: { items: items.map((item) => coerce(storable(item), component)) } };
}

export function newArray(component: JavaType, length: Value): Value {
  const count = wholeNumber(length);
  if (count === undefined || count < 0 || count > MAX_ITEMS)
    return unknown(`the length of the array is not known, or is more than ${MAX_ITEMS}`);
  return { kind: 'array', component, contents: { items: Array.from({ length: count }, () => defaultOf(component)) } };
}

export function lengthOf(array: Value): Value {
  return array.kind === 'array' ? primitive('int', array.contents.items.length) : unknown('the length is not known');
}

function position(items: readonly Value[], index: Value): number | undefined {
  const at = wholeNumber(index);
  if (at !== undefined && (at < 0 || at >= items.length)) throw new Unknowable('an index is outside its array');
  return at;
}

export function itemOf(array: Value, index: Value): Value {
  const at = array.kind === 'array' && !array.contents.lost ? position(array.contents.items, index) : undefined;
  return array.kind === 'array' && at !== undefined
    ? array.contents.items[at]!
    : escape([array], 'an unknown item is read');
}

export function setItem(array: Value, index: Value, item: Value): Value {
  const at = array.kind === 'array' && !array.contents.lost ? position(array.contents.items, index) : undefined;
  if (array.kind !== 'array' || at === undefined) return escape([array, item], 'an unknown item is written');
  return (array.contents.items[at] = coerce(storable(item), array.component));
}
