import type { Family } from '../evolution/family.ts';
import { AVRO_SNAPSHOT_CLASS, avroFamily } from './snapshot.ts';

const FORMER_SNAPSHOT_CLASS =
  'org.apache.flink.formats.avro.typeutils.AvroSerializer$AvroSchemaSerializerConfigSnapshot';

export const AVRO_FAMILY: Family = {
  snapshots: [AVRO_SNAPSHOT_CLASS, FORMER_SNAPSHOT_CLASS].map(avroFamily),
  evolution: async () => (await import('./evolution.ts')).AVRO_EVOLUTION,
};
