import type { Family } from '../evolution/family.ts';
import { SCALA_FAMILIES } from './snapshots.ts';

export const SCALA_FAMILY: Family = {
  snapshots: SCALA_FAMILIES,
};
