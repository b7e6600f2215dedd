import type { Evolution } from '../evolution/family.ts';
import { KRYO_COLUMN_RULE } from './transcode.ts';

export const SQL_EVOLUTION: Evolution = {
  transcode: [KRYO_COLUMN_RULE],
};
