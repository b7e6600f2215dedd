import type { Evolution } from '../evolution/family.ts';
import { ENUM_COMPARE } from './compare.ts';
import { ENUM_SNAPSHOTS } from './new-snapshot.ts';
import { ENUM_RULE } from './transcode.ts';

export const ENUM_EVOLUTION: Evolution = {
  newSnapshot: ENUM_SNAPSHOTS,
  compare: ENUM_COMPARE,
  transcode: [ENUM_RULE],
};
