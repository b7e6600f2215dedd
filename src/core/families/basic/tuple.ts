import { shortName } from '../../java/type-text.ts';
import { defineComposite, OUTER_CLASS } from '../shared/composite.ts';
import { sequence, totalLength } from '../shared/layouts.ts';
import { oneByte } from './primitives.ts';
import { defineSimple } from '../shared/simple.ts';
import { type Column, type Description, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import type { ValuePath } from '../../model/value.ts';

export const fieldLabel = (index: number): string => `f${index}`;

export function positionalColumns(fields: readonly Description[], path: ValuePath = []): Column[] {
  return fields.map(({ type }, index) => ({ label: fieldLabel(index), path: [...path, index], type }));
}

/** Mirrors TupleSerializerBase: fixed in length only if every field takes at least a byte. */
export function tupleLayout(fields: readonly TypeSerializer[]): TypeSerializer {
  return sequence(fields, fields.every((field) => field.length > 0) ? totalLength(fields) : VARIABLE_LENGTH);
}

export const TUPLE = defineComposite({
  className: 'org.apache.flink.api.java.typeutils.runtime.TupleSerializerSnapshot',
  outerVersion: 2,
  outer: OUTER_CLASS,
  labels: fieldLabel,
  describe: (fields, tupleClass) => ({
    type: `${shortName(tupleClass)}<${fields.map(({ type }) => type).join(', ')}>`,
    facts: [['class', tupleClass]],
    columns: positionalColumns(fields),
  }),
  serializer: tupleLayout,
});

export const TUPLE_0 = defineSimple({
  className: 'org.apache.flink.api.java.typeutils.runtime.Tuple0SerializerSnapshot',
  type: 'Tuple0',
  serializer: oneByte([], 42),
});
