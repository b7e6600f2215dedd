import type { Family } from '../evolution/family.ts';
import { ARRAY_DATA, MAP_DATA } from './array-and-map.ts';
import { BITMAP } from './bitmap.ts';
import { DATA_VIEW_FAMILIES } from './data-views.ts';
import { EXTERNAL } from './external.ts';
import {
  BINARY_ROW_DATA,
  DECIMAL_DATA,
  RAW_VALUE_DATA,
  SORTED_LONG,
  STRING_DATA,
  TIMESTAMP_DATA,
} from './internal-values.ts';
import { LINKED_LIST } from './linked-list.ts';
import { ROW_DATA } from './row-data.ts';
import { SORTED_MAP } from './sorted-map.ts';
import { UPSERT_HISTORY_FAMILIES } from './upsert-history.ts';
import { SQL_WINDOW_FAMILIES } from './windows.ts';

export const SQL_FAMILY: Family = {
  snapshots: [
    ROW_DATA,
    BINARY_ROW_DATA,
    ARRAY_DATA,
    MAP_DATA,
    STRING_DATA,
    DECIMAL_DATA,
    TIMESTAMP_DATA,
    RAW_VALUE_DATA,
    EXTERNAL,
    LINKED_LIST,
    SORTED_MAP,
    SORTED_LONG,
    BITMAP,
    ...DATA_VIEW_FAMILIES,
    ...SQL_WINDOW_FAMILIES,
    ...UPSERT_HISTORY_FAMILIES,
  ],
  evolution: async () => (await import('./evolution.ts')).SQL_EVOLUTION,
};
