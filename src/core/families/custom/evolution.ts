import type { Evolution } from '../evolution/family.ts';
import { CUSTOM_SNAPSHOTS } from './new-snapshot.ts';
import { CUSTOM_RULES } from './transcode.ts';

export const CUSTOM_EVOLUTION: Evolution = {
  newSnapshot: CUSTOM_SNAPSHOTS,
  transcode: CUSTOM_RULES,
};
