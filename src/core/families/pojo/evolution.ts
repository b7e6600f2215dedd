import type { Evolution } from '../evolution/family.ts';
import { POJO_COMPARE } from './compare.ts';
import { POJO_SNAPSHOTS } from './new-snapshot.ts';
import { POJO_RULE } from './transcode.ts';

export const POJO_EVOLUTION: Evolution = {
  newSnapshot: POJO_SNAPSHOTS,
  compare: POJO_COMPARE,
  transcode: [POJO_RULE],
};
