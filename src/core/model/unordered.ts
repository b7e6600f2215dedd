import type { Value } from './value.ts';

// A set or a map is an array like any other, and under Kryo or Java serialization no type tells which arrays those are.
// So readers point them out, at no cost unless somebody asks.

let noted: Set<Value> | undefined;

/** Notes that the order of these elements or pairs means nothing, as in Java's `equals`. */
export function unordered<Items extends Value>(items: Items, isSo?: () => boolean): Items {
  if (noted && (isSo?.() ?? true)) noted.add(items);
  return items;
}

/** Runs `read`, and adds to `found` each set and map that it decodes. */
export function findingUnordered<Result>(found: Set<Value>, read: () => Result): Result {
  noted = found;
  try {
    return read();
  } finally {
    noted = undefined;
  }
}

/** Whether a collection class of Java or Scala is a set or a map, views and wrappers too. */
export function isSetOrMap(className: string): boolean {
  return /^(java\.util|scala)\..*(Set|Map|KeySetView)(\d*|N)$/.test(className);
}
