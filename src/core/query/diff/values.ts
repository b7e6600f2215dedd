import { isArray, isObject, isRaw, toJson, type Value } from '../../serializers/value.ts';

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

/** The innermost parts in which two values differ, up to `most` of them. */
export function changesBetween(before: Value | undefined, after: Value | undefined, most: number): FieldChange[] {
  const changes: FieldChange[] = [];
  const visit = (left: Value | undefined, right: Value | undefined, path: string): void => {
    const prefix = path && `${path}.`;
    if (isArray(left) && isArray(right)) {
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

/** Equal for equal values, in whatever order their fields were declared. */
export function fingerprint(value: Value): string {
  if (isArray(value)) return `[${value.map(fingerprint).join()}]`;
  if (!isObject(value)) return toJson(value);
  if (isRaw(value)) return `raw ${value['@raw']}`;
  const members = Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}:${fingerprint(member)}`);
  return `{${members.sort().join()}}`;
}
