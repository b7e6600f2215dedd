import type { Evolution } from '../evolution/family.ts';
import { SQL_COLUMNS } from './column-rules.ts';
import { SQL_COMPARE } from './compare.ts';
import { KRYO_COLUMN_RULE } from './transcode.ts';

export const SQL_EVOLUTION: Evolution = {
  compare: SQL_COMPARE,
  columns: SQL_COLUMNS,
  transcode: [KRYO_COLUMN_RULE],
};
