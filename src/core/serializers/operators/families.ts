import type { SnapshotFamily } from '../type-serializer.ts';

export const OPERATOR_FAMILIES: readonly SnapshotFamily[] = [];
