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
export interface TranscodeContext<Whole> {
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
  sites: readonly TranscodeContext<Part>[],
  steps: readonly string[],
  wrap: (part: Part) => Whole,
): TranscodeContext<Whole>[] {
  return sites.map((context) => ({
    ...context,
    path: [...steps, ...context.path],
    replace: (type) => wrap(context.replace(type)),
  }));
}

function placesOfFields<Whole>(
  fields: readonly SqlField[],
  depth: number,
  wrap: (index: number, type: SqlType) => Whole,
): TranscodeContext<Whole>[] {
  return fields.flatMap(({ name, type }, index) => {
    const own: TranscodeContext<SqlType> = { path: [], type, depth, compared: true, replace: (next) => next };
    const inner = placesOfFields(type.fields, depth + 1, (at, next) => withFieldType(type, at, next));
    return within([own, ...inner], [name], (next) => wrap(index, next));
  });
}

/** `names` are those of a row's columns, where the snapshot around it stores them. */
function placesOfSnapshot(
  snapshot: TypeSerializerSnapshot,
  names: readonly string[] = [],
): TranscodeContext<TypeSerializerSnapshot>[] {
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
    .map((context) => (UNCOMPARED.has(snapshot.className) ? { ...context, compared: false } : context));
}

export interface ColumnPlace extends TranscodeContext<StateSchema> {
  /** The path, joined by dots: `value.f3.city`. */
  readonly column: string;
  readonly slot: SchemaSlot;
}

/** Every place in a state's entries that has a SQL type, parents first. */
export function columnPlaces(schema: StateSchema): ColumnPlace[] {
  return SCHEMA_SLOTS.flatMap((slot) => {
    const sites = schema[slot] ? placesOfSnapshot(schema[slot]) : [];
    return within(sites, [slot], (next) => ({ ...schema, [slot]: next })).map((context) => ({
      ...context,
      slot,
      column: context.path.join('.'),
    }));
  });
}
