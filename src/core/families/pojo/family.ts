import type { Family } from '../evolution/family.ts';
import { POJO } from './snapshot.ts';

export const POJO_FAMILY: Family = {
  snapshots: [POJO],
  evolution: async () => (await import('./evolution.ts')).POJO_EVOLUTION,
};
