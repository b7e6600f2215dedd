import type { Evolution } from '../evolution/family.ts';
import { CUSTOM_RULES } from './transcode.ts';

export const CUSTOM_EVOLUTION: Evolution = {
  transcode: CUSTOM_RULES,
};
