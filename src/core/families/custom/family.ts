import type { Family } from '../evolution/family.ts';

export const CUSTOM_FAMILY: Family = {
  snapshots: [],
  evolution: async () => (await import('./evolution.ts')).CUSTOM_EVOLUTION,
};
