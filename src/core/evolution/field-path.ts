import { absent } from '../savepoint/select.ts';
import { PojoSnapshot } from '../serializers/pojo.ts';
import type { Column, TypeSerializerSnapshot } from '../serializers/type-serializer.ts';
import type { ValuePath } from '../serializers/value.ts';

/** The snapshot of a column, through any wrappers that only pass their columns on. */
function childNamed(snapshot: TypeSerializerSnapshot, label: string): TypeSerializerSnapshot | undefined {
  const last = snapshot.children.at(-1)?.snapshot;
  const inner =
    last?.describe().columns?.some((column) => column.label === label) && !(snapshot instanceof PojoSnapshot);
  return (
    snapshot.children.find((child) => child.label === label)?.snapshot ?? (inner ? childNamed(last!, label) : undefined)
  );
}

function columnsOf(snapshot: TypeSerializerSnapshot): readonly Column[] | undefined {
  const own = snapshot.describe().columns;
  return snapshot instanceof PojoSnapshot
    ? [...own!, ...snapshot.subclasses.flatMap((subclass) => columnsOf(subclass.snapshot) ?? [])]
    : own;
}

/**
 * Where the fields that a person names, as the table's columns do, lie within a decoded value. Names are checked as
 * far as the snapshots tell them; below that, and in arrays, they are taken as they are.
 */
export function resolveFields(snapshot: TypeSerializerSnapshot | undefined, names: readonly string[]): ValuePath {
  const [name, ...rest] = names;
  const columns = name === undefined ? undefined : snapshot && columnsOf(snapshot);
  if (!columns) return names;
  const column = columns.find(({ label }) => label === name);
  if (column) return [...column.path, ...resolveFields(childNamed(snapshot!, name!), rest)];
  // The members of the JSON form, such as a row's `fields`, may be named too.
  if (name === '@class' || columns.some(({ path }) => String(path[0]) === name)) return names;
  throw absent(
    `field of ${snapshot!.describe().type} named`,
    name!,
    columns.map(({ label }) => label),
  );
}
