import type { Evolution } from '../evolution/family.ts';
import { KRYO_RULES } from './transcode.ts';

export const KRYO_EVOLUTION: Evolution = {
  transcode: KRYO_RULES,
};
