import { fieldOf, ofKind } from '../../java/serialization/model.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { changesAnything } from '../evolution/compare-context.ts';
import type { CompareRule } from '../evolution/compare.ts';
import { EXTERNAL } from './external.ts';
import { isTyped } from './retype.ts';
import type { SqlType } from './sql-type.ts';
import { hasKryoColumn, KRYO_COLUMN_MESSAGE } from './transcode.ts';

export const SQL_COMPARE: CompareRule = {
  owns: (snapshot): snapshot is Snapshot => isTyped(snapshot) || EXTERNAL.is(snapshot),
  classesLoaded: classesOfSqlTypes,
  whyOpaque({ job }, old) {
    if (old.withChildren || !hasKryoColumn(old) || !changesAnything(job)) return undefined;
    return job.loader.changesMajor
      ? KRYO_COLUMN_MESSAGE
      : 'A RAW column is stored with Kryo, so a change to its class cannot be seen.';
  },
};

function classesOfType({ source, fields }: SqlType): string[] {
  const own = ['clazz', 'implementationClass'].flatMap(
    (name) => ofKind(fieldOf(source, name), 'class')?.descriptor.name ?? [],
  );
  return [source.descriptor.name, ...own, ...fields.flatMap(({ type }) => classesOfType(type))];
}

/** The classes of a snapshot's SQL types, and those that RAW and structured types name, which Flink loads. */
export function classesOfSqlTypes(snapshot: Snapshot): string[] {
  const types = isTyped(snapshot) ? snapshot.types : EXTERNAL.is(snapshot) ? [snapshot.outer.type] : [];
  return types.flatMap(classesOfType);
}
