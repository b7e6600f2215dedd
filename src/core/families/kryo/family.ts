import type { Family } from '../evolution/family.ts';
import { KRYO } from './snapshot.ts';

export const KRYO_FAMILY: Family = {
  snapshots: [KRYO],
  evolution: async () => (await import('./evolution.ts')).KRYO_EVOLUTION,
};
