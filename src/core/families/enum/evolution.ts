import type { Evolution } from '../evolution/family.ts';
import { ENUM_RULE } from './transcode.ts';

export const ENUM_EVOLUTION: Evolution = {
  transcode: [ENUM_RULE],
};
