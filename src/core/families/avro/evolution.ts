import type { Evolution } from '../evolution/family.ts';
import { AVRO_RULES } from './transcode.ts';

export const AVRO_EVOLUTION: Evolution = {
  transcode: AVRO_RULES,
};
