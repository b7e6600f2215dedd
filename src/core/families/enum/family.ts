import type { Family } from '../evolution/family.ts';
import { ENUM } from './snapshot.ts';

export const ENUM_FAMILY: Family = {
  snapshots: [ENUM],
  evolution: async () => (await import('./evolution.ts')).ENUM_EVOLUTION,
};
