import type { SnapshotFamily } from '../type-serializer.ts';

export const AVRO_FAMILIES: readonly SnapshotFamily[] = [];
