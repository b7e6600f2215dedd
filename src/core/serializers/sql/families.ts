import type { SnapshotFamily } from '../type-serializer.ts';

export const SQL_FAMILIES: readonly SnapshotFamily[] = [];
