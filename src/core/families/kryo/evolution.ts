import type { Evolution } from '../evolution/family.ts';
import { KRYO_COMPARE } from './compare.ts';
import { KRYO_SNAPSHOTS } from './new-snapshot.ts';
import { KRYO_RULES } from './transcode.ts';

export const KRYO_EVOLUTION: Evolution = {
  newSnapshot: KRYO_SNAPSHOTS,
  compare: KRYO_COMPARE,
  transcode: KRYO_RULES,
};
