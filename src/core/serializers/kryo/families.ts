import type { SnapshotFamily } from '../type-serializer.ts';

export const KRYO_FAMILIES: readonly SnapshotFamily[] = [];
