import { expect, test } from 'vitest';
import { ValueError } from '../../io/errors.ts';
import { PRIMITIVE_ARRAYS } from '../basic/arrays.ts';
import { BIG_DECIMAL } from '../basic/big-numbers.ts';
import { EnumSnapshot } from '../enum/snapshot.ts';
import { BOOLEAN, BYTE, DOUBLE, FLOAT, INT, LONG } from '../basic/primitives.ts';
import { STRING } from '../basic/string.ts';
import { INSTANT } from '../basic/times.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';
import { asStored } from '../../migrate/repairs/entry-name.ts';
import { converter } from './convert-value.ts';

const SIZE = new EnumSnapshot('Size', ['SMALL', 'LARGE']);
const convert = (from: Snapshot, to: Snapshot, value: Value) => asStored(converter(from, to)!(value), to, {});

// The results are those of Java's casts, `toString` and `parse` methods.
test.each<[Snapshot, Snapshot, Value, Value]>([
  [LONG, INT, -2147483648n, -2147483648],
  [FLOAT, DOUBLE, 0.1, 0.10000000149011612],
  [DOUBLE, FLOAT, 0.1, 0.1],
  [DOUBLE, FLOAT, -0, -0],
  [DOUBLE, FLOAT, 1e20, 1e20],
  [DOUBLE, LONG, 2 ** 60, 1152921504606846976n],
  [LONG, DOUBLE, 2n ** 60n, 2 ** 60],
  [DOUBLE, BIG_DECIMAL, 1e-7, '0.0000001'],
  [BIG_DECIMAL, INT, '12.00', 12],
  [BIG_DECIMAL, INT, '0.00', 0],
  [DOUBLE, STRING, 30, '30.0'],
  [DOUBLE, STRING, 12345678, '1.2345678E7'],
  [DOUBLE, STRING, 0.0001, '1.0E-4'],
  [STRING, LONG, '9223372036854775807', 9223372036854775807n],
  [STRING, DOUBLE, '1.0E-4', 0.0001],
  [STRING, BOOLEAN, 'TRUE', true],
  [STRING, SIZE, 'LARGE', 'LARGE'],
  [LONG, INSTANT, -1n, '1969-12-31T23:59:59.999Z'],
  [INSTANT, LONG, '2023-11-14T22:13:20Z', 1700000000000n],
  [PRIMITIVE_ARRAYS.int, PRIMITIVE_ARRAYS.long, [1, -2], [1n, -2n]],
])('%# converts', (from, to, value, expected) => {
  expect(convert(from, to, value)).toEqual(expected);
});

test.each<[Snapshot, Snapshot, Value]>([
  [LONG, INT, 2147483648n],
  [INT, BYTE, 128],
  [DOUBLE, INT, 0.5],
  [DOUBLE, LONG, 'NaN'],
  [INT, FLOAT, 16777217],
  [LONG, DOUBLE, 9007199254740993n],
  [DOUBLE, FLOAT, 0.123456789012],
  [DOUBLE, FLOAT, 1e300],
  [STRING, INT, ''],
  [STRING, INT, '0x10'],
  [STRING, BOOLEAN, 'yes'],
  [STRING, SIZE, 'large'],
  [INSTANT, LONG, '2023-11-14T22:13:20.000000001Z'],
])('%# refuses a value that would change', (from, to, value) => {
  expect(() => convert(from, to, value)).toThrow(ValueError);
});
