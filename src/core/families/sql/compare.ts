import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { changesAnything } from '../evolution/compare-context.ts';
import type { CompareRule } from '../evolution/compare.ts';
import { EXTERNAL } from './external.ts';
import { classesOfSqlTypes } from './flink-classes.ts';
import { isTyped } from './retype.ts';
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
