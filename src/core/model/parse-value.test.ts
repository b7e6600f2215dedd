import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type DataType, listOf, positional, TYPES } from './data-type.ts';
import { parseLiteral } from './literal.ts';
import { doubleValue, floatValue } from './numbers.ts';
import { parseValue } from './parse-value.ts';
import { toJson, type Value } from './value.ts';

const money: DataType = { kind: 'decimal', precision: 5, scale: 2 };
const dog: DataType = { kind: 'record', form: 'object', name: 'a.Dog', fields: [{ name: 'age', type: TYPES.long }] };
const union: DataType = {
  kind: 'union',
  branches: [TYPES.int, TYPES.double, TYPES.string],
  tags: ['int', 'double', 'string'],
};

test.each<[DataType, string, Value]>([
  [TYPES.bigDecimal, '12345678901234567.89', '12345678901234567.89'],
  [TYPES.bigDecimal, '12.50', '12.50'],
  [TYPES.bigDecimal, '1e-7', '0.0000001'],
  [money, '12.5', '12.50'],
  [TYPES.bigInteger, '1e20', '100000000000000000000'],
  [TYPES.long, '9007199254740993.0', 9007199254740993n],
  [TYPES.int, '" 42 "', 42],
  [TYPES.double, '-0.0', -0],
  // Just above half way between two floats, where the nearest double is exactly half way.
  [TYPES.float, '16777217.0000000001', 16777218],
  [TYPES.float, '16777217', 16777216],
  [TYPES.string, '12.50', '12.50'],
  [TYPES.instant, '"2024-01-31 22:30+01:00"', '2024-01-31T21:30:00Z'],
  [TYPES.uuid, '"0000000A-0000-0000-0000-000000000000"', '0000000a-0000-0000-0000-000000000000'],
  [listOf(TYPES.bigDecimal), '[1.10, null]', ['1.10', null]],
  [positional('row', [money]), '[1]', { kind: '+I', fields: ['1.00'] }],
  [dog, '"{age: 3}"', { age: 3n }],
  [union, '"42"', '42'],
  [union, '{"@type": "double", "value": 1.50}', { '@type': 'double', value: 1.5 }],
  [TYPES.opaque, '[1.50, 12345678901234567.89]', [1.5, '12345678901234567.89']],
])('%j takes %s', (type, text, value) => {
  expect(parseValue(parseLiteral(text), type)).toStrictEqual(value);
});

test.each<[DataType, string, string]>([
  [money, '12.505', '12.505 is not a decimal of at most 5 digits'],
  [money, '1234', 'at most 5 digits'],
  [TYPES.byte, '128', 'from -128 to 127'],
  [TYPES.long, '1.0000000000000000001', 'a whole number'],
  [TYPES.float, '1e39', 'range of a float'],
  [TYPES.double, '1e-400', 'range of a double'],
  [TYPES.bigDecimal, '1e999999999', 'not a number'],
  [TYPES.instantInMillis, '"2024-01-31T21:30:00.0001Z"', 'milliseconds'],
  [TYPES.char, '"ab"', 'one character'],
  [dog, '{"Age": 3}', 'Dog has no field Age. Did you mean "age"?'],
  [dog, '{}', 'not given'],
  [union, '42', 'say which'],
])('%j refuses %s', (type, text, message) => {
  expect(() => parseValue(parseLiteral(text), type)).toThrow(message);
});

test('what dump prints reads back as itself', () => {
  const values = fc.oneof(
    fc.float().map((float) => [TYPES.float, floatValue(float)]),
    fc.double().map((double) => [TYPES.double, doubleValue(double)]),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map((long) => [TYPES.long, long]),
    fc.string({ unit: 'binary' }).map((text) => [TYPES.string, text]),
  );
  const readsBack = ([type, value]) => Object.is(parseValue(parseLiteral(toJson(value)), type), value);
  fc.assert(fc.property(values, readsBack), { seed: 1, numRuns: 2000 });
});
