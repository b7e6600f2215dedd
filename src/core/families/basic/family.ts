import type { SnapshotFamily } from '../../model/snapshot.ts';
import { OBJECT_ARRAY, PRIMITIVE_ARRAYS, STRING_ARRAY } from './arrays.ts';
import { BIG_DECIMAL, BIG_INTEGER } from './big-numbers.ts';
import { ARRAY_LIST, LIST, MAP, SET } from './collections.ts';
import { EITHER } from './either.ts';
import { NULLABLE } from './nullable.ts';
import { PRIMITIVES } from './primitives.ts';
import { ROW } from './row.ts';
import { STRING } from './string.ts';
import { TIMER } from './timer.ts';
import { TIMES } from './times.ts';
import { ASYNC_TTL, TTL, TTL_AWARE } from './ttl.ts';
import { TUPLE, TUPLE_0 } from './tuple.ts';
import { GLOBAL_WINDOW, TIME_WINDOW, VOID_NAMESPACE } from './windows.ts';

export const BASIC_FAMILY: { readonly snapshots: readonly SnapshotFamily[] } = {
  snapshots: [
    ...Object.values(PRIMITIVES),
    STRING,
    BIG_INTEGER,
    BIG_DECIMAL,
    ...TIMES,
    ...Object.values(PRIMITIVE_ARRAYS),
    STRING_ARRAY,
    OBJECT_ARRAY,
    LIST,
    ARRAY_LIST,
    SET,
    MAP,
    NULLABLE,
    TUPLE,
    TUPLE_0,
    ROW,
    EITHER,
    TTL,
    ASYNC_TTL,
    TTL_AWARE,
    TIME_WINDOW,
    GLOBAL_WINDOW,
    VOID_NAMESPACE,
    TIMER,
  ],
};
