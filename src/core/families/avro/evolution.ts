import type { Evolution } from '../evolution/family.ts';
import { AVRO_COMPARE } from './compare.ts';
import { AVRO_SNAPSHOTS } from './new-snapshot.ts';
import { AVSC } from './schema-files.ts';
import { AVRO_RULES } from './transcode.ts';

export const AVRO_EVOLUTION: Evolution = {
  newSnapshot: AVRO_SNAPSHOTS,
  schemaLanguage: AVSC,
  compare: AVRO_COMPARE,
  transcode: AVRO_RULES,
};
