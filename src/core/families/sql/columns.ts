import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { SCHEMA_SLOTS, type SchemaSlot, type StateSchema } from '../../model/state-schema.ts';
import { TTL } from '../basic/ttl.ts';
import { CompositeSnapshot } from '../shared/composite.ts';
import { EXTERNAL } from './external.ts';
import { isTyped, withFieldType, withTypes } from './retype.ts';
import { SORTED_MAP } from './sorted-map.ts';
import { isRowLike, type SqlField, type SqlType } from './sql-type.ts';
import { ROW_KEY } from './upsert-history.ts';

/** A column, or a part of one, within some whole that can be made again with another type there. */
export interface TypePlace<Whole> {
  readonly path: readonly string[];
  readonly type: SqlType;
  /** 0 for a column, 1 for a field or an element of one, and so on. */
  readonly depth: number;
  /** Whether Flink compares this type on restoring. */
  readonly compared: boolean;
  replace(type: SqlType): Whole;
}

const UNCOMPARED = new Set([SORTED_MAP.className, ROW_KEY.className]);

function within<Part, Whole>(
  places: readonly TypePlace<Part>[],
  steps: readonly string[],
  wrap: (part: Part) => Whole,
): TypePlace<Whole>[] {
  return places.map((place) => ({
    ...place,
    path: [...steps, ...place.path],
    replace: (type) => wrap(place.replace(type)),
  }));
}

function placesOfFields<Whole>(
  fields: readonly SqlField[],
  depth: number,
  wrap: (index: number, type: SqlType) => Whole,
): TypePlace<Whole>[] {
  return fields.flatMap(({ name, type }, index) => {
    const own: TypePlace<SqlType> = { path: [], type, depth, compared: true, replace: (next) => next };
    const inner = placesOfFields(type.fields, depth + 1, (at, next) => withFieldType(type, at, next));
    return within([own, ...inner], [name], (next) => wrap(index, next));
  });
}

/** `names` are those of a row's columns, where the snapshot around it stores them. */
function placesOfSnapshot(
  snapshot: TypeSerializerSnapshot,
  names: readonly string[] = [],
): TypePlace<TypeSerializerSnapshot>[] {
  if (isTyped(snapshot)) {
    const fields = snapshot.fields.map((field, index) => ({ ...field, name: names[index] ?? field.name }));
    return placesOfFields(fields, 0, (index, type) => withTypes(snapshot, snapshot.types.with(index, type)));
  }
  if (!snapshot.withChildren) return [];
  const children = snapshot.children.map((child) => child.snapshot);
  const isWrapper =
    snapshot instanceof CompositeSnapshot ? snapshot.definition.parts === 'wrapper' : children.length === 1;
  const declared = EXTERNAL.is(snapshot) && isRowLike(snapshot.outer.type) ? snapshot.outer.type.fields : [];
  return snapshot.children
    .flatMap(({ label, snapshot: child }, index) =>
      within(
        placesOfSnapshot(
          child,
          declared.map(({ name }) => name),
        ),
        isWrapper || TTL.is(snapshot) ? [] : [label],
        (next) => snapshot.withChildren!(children.with(index, next)),
      ),
    )
    .map((place) => (UNCOMPARED.has(snapshot.className) ? { ...place, compared: false } : place));
}

export interface ColumnPlace extends TypePlace<StateSchema> {
  /** The path, joined by dots: `value.f3.city`. */
  readonly column: string;
  readonly slot: SchemaSlot;
}

/** Every place in a state's entries that has a SQL type, parents first. */
export function columnPlaces(schema: StateSchema): ColumnPlace[] {
  return SCHEMA_SLOTS.flatMap((slot) => {
    const places = schema[slot] ? placesOfSnapshot(schema[slot]) : [];
    return within(places, [slot], (next) => ({ ...schema, [slot]: next })).map((place) => ({
      ...place,
      slot,
      column: place.path.join('.'),
    }));
  });
}
