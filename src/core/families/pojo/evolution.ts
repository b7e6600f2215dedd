import type { Evolution } from '../evolution/family.ts';
import { POJO_RULE } from './transcode.ts';

export const POJO_EVOLUTION: Evolution = {
  transcode: [POJO_RULE],
};
