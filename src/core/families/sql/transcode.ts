import { fromCharCodes } from '../../io/text.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../../model/snapshot.ts';
import type { MigrationRule } from '../evolution/transcode.ts';
import { isTyped } from './retype.ts';

const KRYO_SERIALIZER = 'org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer';

/** Whether a RAW type within the snapshot uses Kryo. In an array or a map, only its Java-serialized type tells. */
export function hasKryoColumn(snapshot: TypeSerializerSnapshot): boolean {
  return [...walkSnapshots(snapshot)].some(
    (part) => isTyped(part) && part.streams.some(({ bytes }) => fromCharCodes(bytes).includes(KRYO_SERIALIZER)),
  );
}

export const KRYO_COLUMN_MESSAGE =
  'A RAW column is stored with Kryo, whose format differs between Flink 1 and 2. Values within a SQL row cannot be rewritten.';

/** Equal snapshots hide the change of Kryo's version, and copying such rows would let the new job misread them. */
export const KRYO_COLUMN_RULE: MigrationRule = {
  applies: (old, _, { oldDecoding, job }) => oldDecoding.flinkMajor !== job.flink.major && hasKryoColumn(old),
  compile: (_old, _next, context) => context.block(KRYO_COLUMN_MESSAGE),
};
