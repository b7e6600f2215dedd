import { OBJECT_ARRAY, PRIMITIVE_ARRAYS, STRING_ARRAY } from './arrays.ts';
import { AVRO_FAMILIES } from './avro/families.ts';
import { BIG_DECIMAL, BIG_INTEGER } from './big-numbers.ts';
import { ARRAY_LIST, LIST, MAP, SET } from './collections.ts';
import { EITHER } from './either.ts';
import { ENUM } from './enum.ts';
import { KRYO_FAMILIES } from './kryo/families.ts';
import { NULLABLE } from './nullable.ts';
import { OPERATOR_FAMILIES } from './operators/families.ts';
import { POJO } from './pojo.ts';
import { PRIMITIVES } from './primitives.ts';
import { ROW } from './row.ts';
import { SQL_FAMILIES } from './sql/families.ts';
import { STRING } from './string.ts';
import { TIMER } from './timer.ts';
import { TIMES } from './times.ts';
import { ASYNC_TTL, TTL, TTL_AWARE } from './ttl.ts';
import { TUPLE, TUPLE_0 } from './tuple.ts';
import type { SnapshotFamily } from './type-serializer.ts';
import { GLOBAL_WINDOW, TIME_WINDOW, VOID_NAMESPACE } from './windows.ts';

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
