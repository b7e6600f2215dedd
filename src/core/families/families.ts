import { OBJECT_ARRAY, PRIMITIVE_ARRAYS, STRING_ARRAY } from './basic/arrays.ts';
import { AVRO_FAMILIES } from './avro/families.ts';
import { BIG_DECIMAL, BIG_INTEGER } from './basic/big-numbers.ts';
import { ARRAY_LIST, LIST, MAP, SET } from './basic/collections.ts';
import { EITHER } from './basic/either.ts';
import { ENUM } from './enum/snapshot.ts';
import { KRYO_FAMILIES } from './kryo/families.ts';
import { NULLABLE } from './basic/nullable.ts';
import { OPERATOR_FAMILIES } from './operators/families.ts';
import { POJO } from './pojo/snapshot.ts';
import { PRIMITIVES } from './basic/primitives.ts';
import { ROW } from './basic/row.ts';
import { SQL_FAMILIES } from './sql/families.ts';
import { STRING } from './basic/string.ts';
import { TIMER } from './basic/timer.ts';
import { TIMES } from './basic/times.ts';
import { ASYNC_TTL, TTL, TTL_AWARE } from './basic/ttl.ts';
import { TUPLE, TUPLE_0 } from './basic/tuple.ts';
import type { SnapshotFamily } from '../model/snapshot.ts';
import { GLOBAL_WINDOW, TIME_WINDOW, VOID_NAMESPACE } from './basic/windows.ts';

/** Every snapshot class that is read without a plugin. */
export const BUILT_IN_FAMILIES: readonly SnapshotFamily[] = [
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
  ENUM,
  POJO,
  TTL,
  ASYNC_TTL,
  TTL_AWARE,
  TIME_WINDOW,
  GLOBAL_WINDOW,
  VOID_NAMESPACE,
  TIMER,
  ...AVRO_FAMILIES,
  ...KRYO_FAMILIES,
  ...SQL_FAMILIES,
  ...OPERATOR_FAMILIES,
];
