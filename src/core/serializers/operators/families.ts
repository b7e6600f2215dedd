import type { SnapshotFamily } from '../type-serializer.ts';
import { JAVA } from './java.ts';

export const OPERATOR_FAMILIES: readonly SnapshotFamily[] = [JAVA];
