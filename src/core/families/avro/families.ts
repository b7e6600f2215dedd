import type { SnapshotFamily } from '../../model/snapshot.ts';
import { AVRO_SNAPSHOT_CLASS, avroFamily } from './snapshot.ts';

const FORMER_SNAPSHOT_CLASS =
  'org.apache.flink.formats.avro.typeutils.AvroSerializer$AvroSchemaSerializerConfigSnapshot';

export const AVRO_FAMILIES: readonly SnapshotFamily[] = [AVRO_SNAPSHOT_CLASS, FORMER_SNAPSHOT_CLASS].map(avroFamily);
