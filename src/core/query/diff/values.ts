import { isArray, isObject, isRaw, toJson, type Value } from '../../model/value.ts';

export interface FieldChange {
  /** Such as `address.city` or `items.2.price`. Empty for the whole value. */
  readonly path: string;
  /** Absent on the side that has no such member. */
  readonly before?: Value | undefined;
  readonly after?: Value | undefined;
}

/** An int and a long are equal if their numbers are. Nothing else is converted, and 0.0 is not -0.0. */
function sameLeaf(before: Value | undefined, after: Value | undefined): boolean {
  if (isRaw(before) && isRaw(after)) return before['@raw'] === after['@raw'];
  if (typeof before === 'bigint' && typeof after === 'number') return sameLeaf(after, before);
  if (typeof before === 'number' && typeof after === 'bigint')
    return Number.isInteger(before) && BigInt(before) === after;
  return Object.is(before, after);
}

const isRecord = (value: Value | undefined): boolean => isObject(value) && !isRaw(value);

const memberOf = (value: Value | undefined, name: string): Value | undefined =>
  Object.hasOwn(value as object, name) ? (value as Record<string, Value>)[name] : undefined;

/** The sets and maps among some values. */
export type Unordered = ReadonlySet<Value>;

/** The places in `items` that have no equal in `others`. Each of those is matched once. */
function unmatched(items: readonly string[], others: readonly string[]): number[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return [...items.keys()].filter((at) => {
    const count = left.get(items[at]!) ?? 0;
    left.set(items[at]!, count - 1);
    return count <= 0;
  });
}

type Places = readonly [before: number | undefined, after: number | undefined];

/** Pairs the members that differ between two sets or maps. Those that start with the same key are one that changed. */
function differing(before: readonly Value[], after: readonly Value[], unordered: Unordered): Places[] {
  const print = (value: Value): string => fingerprint(value, unordered);
  const keyOf = (member: Value): string => print(isArray(member) && member.length === 2 ? member[0]! : member);
  const [old, next] = [before.map(print), after.map(print)];
  const gone = new Set(unmatched(old, next));
  const goneByKey = new Map(Array.from(gone, (at) => [keyOf(before[at]!), at]));
  const changed = unmatched(next, old).map((at): Places => {
    const matching = goneByKey.get(keyOf(after[at]!));
    return [matching !== undefined && gone.delete(matching) ? matching : undefined, at];
  });
  return [...changed, ...Array.from(gone, (at): Places => [at, undefined])];
}

/** The innermost parts in which two values differ, up to `most` of them. */
export function changesBetween(
  before: Value | undefined,
  after: Value | undefined,
  most: number,
  unordered: Unordered = new Set(),
): FieldChange[] {
  const changes: FieldChange[] = [];
  const visit = (left: Value | undefined, right: Value | undefined, path: string): void => {
    const prefix = path && `${path}.`;
    if (isArray(left) && isArray(right) && unordered.has(left) && unordered.has(right)) {
      for (const [from, to] of differing(left, right, unordered).slice(0, most))
        visit(
          from === undefined ? undefined : left[from],
          to === undefined ? undefined : right[to],
          `${prefix}${to ?? from}`,
        );
    } else if (isArray(left) && isArray(right)) {
      for (let at = 0; at < Math.max(left.length, right.length) && changes.length < most; at++)
        visit(left[at], right[at], `${prefix}${at}`);
    } else if (isRecord(left) && isRecord(right)) {
      for (const name of new Set([...Object.keys(left!), ...Object.keys(right!)]))
        visit(memberOf(left, name), memberOf(right, name), `${prefix}${name}`);
    } else if (changes.length < most && !sameLeaf(left, right)) {
      changes.push({ path, before: left, after: right });
    }
  };
  visit(before, after, '');
  return changes;
}

/** Equal for equal values, in whatever order their fields were declared and their sets and maps were written. */
export function fingerprint(value: Value, unordered: Unordered): string {
  if (isArray(value)) {
    const items = value.map((item) => fingerprint(item, unordered));
    return `[${(unordered.has(value) ? items.sort() : items).join()}]`;
  }
  if (!isObject(value)) return toJson(value);
  if (isRaw(value)) return `raw ${value['@raw']}`;
  const members = Object.entries(value).map(
    ([name, member]) => `${JSON.stringify(name)}:${fingerprint(member, unordered)}`,
  );
  return `{${members.sort().join()}}`;
}
