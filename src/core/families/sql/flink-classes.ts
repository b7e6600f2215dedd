import { fieldOf, ofKind } from '../../java/serialization/model.ts';
import { EXTERNAL } from './external.ts';
import type { SqlType } from './sql-type.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { isTyped } from './retype.ts';

function classesOfType({ source, fields }: SqlType): string[] {
  const own = ['clazz', 'implementationClass'].flatMap(
    (name) => ofKind(fieldOf(source, name), 'class')?.descriptor.name ?? [],
  );
  return [source.descriptor.name, ...own, ...fields.flatMap(({ type }) => classesOfType(type))];
}

/** The classes of a snapshot's SQL types, and those that RAW and structured types name, which Flink loads. */
export function classesOfSqlTypes(snapshot: TypeSerializerSnapshot): string[] {
  const types = isTyped(snapshot) ? snapshot.types : EXTERNAL.is(snapshot) ? [snapshot.outer.type] : [];
  return types.flatMap(classesOfType);
}
