import type { SnapshotFamily } from '../../model/snapshot.ts';
import { KRYO_FAMILY } from './snapshot.ts';

export const KRYO_FAMILIES: readonly SnapshotFamily[] = [KRYO_FAMILY];
