import { expect, test } from 'vitest';
import { parseConditions } from '../../query/filter/condition-text.ts';
import { type DataType, listOf, TYPES } from '../../model/data-type.ts';
import type { Value } from '../../model/value.ts';
import { holdsAt } from './compile.ts';
import { findField, nameOfPath } from './field-path.ts';
import { compilePredicate } from './predicate.ts';
import type { Comparison } from '../../plan/conditions.ts';

const predicate = (type: DataType, text: string) =>
  compilePredicate(parseConditions(`value ${text}`)[0] as Comparison, type);
const map: DataType = { kind: 'map', key: TYPES.string, value: TYPES.long };
const union: DataType = { kind: 'union', branches: [TYPES.long, TYPES.string] };
const zoned: DataType = { kind: 'zoned-date-time', digits: 9 };

test.each<[DataType, Value, string, boolean]>([
  [TYPES.long, 9007199254740993n, '> 9007199254740992', true],
  [TYPES.long, 3n, '= "3"', true],
  [TYPES.int, -30, '> -30.5', true],
  [TYPES.int, 30, '>= 30.5', false],
  [TYPES.int, 30, '< 1e100', true],
  [TYPES.int, null, '< 5', false],
  [TYPES.int, null, '!= 5', true],
  [TYPES.int, null, 'in (5, null)', true],
  [TYPES.bigDecimal, '12.50', '= 12.5', true],
  [TYPES.bigDecimal, '12345678901234567.89', '> 12345678901234567.88', true],
  [TYPES.bigDecimal, '12345678901234567.89', '= 12345678901234568', false],
  [TYPES.double, '-Infinity', '< 0', true],
  [TYPES.double, 'NaN', '>= 0', false],
  [TYPES.double, 'NaN', '= NaN', true],
  [TYPES.float, 0.1, '< 1e39', true],
  [TYPES.float, 0, '< 1e-50', true],
  [TYPES.float, 0.1, '= 0.10000000149', true],
  [TYPES.string, '007', '= 7', false],
  [TYPES.string, '1.50', '= 1.50', true],
  [TYPES.string, '9.5', '< "10"', false],
  [TYPES.string, '32 Main St', 'starts-with 32', true],
  [TYPES.instant, '2024-01-01T00:00:00.500Z', '> 2024-01-01T01:00+01:00', true],
  [TYPES.instant, '2024-01-01T00:00:00Z', '= 2023-12-31T19:00:00-05:00', true],
  [TYPES.instant, '+1000000000-12-31T23:59:59.999999999Z', '> 2024-01-02', true],
  [TYPES.date, '2024-01-01', '< 2024-01-01T00:01', true],
  [TYPES.dateTime, '2024-01-01T10:00', '= 2024-01-01 10:00:00', true],
  [zoned, '2024-01-01T01:00+01:00[Europe/Paris]', '= 2024-01-01T00:00Z', true],
  [{ kind: 'duration', digits: 9 }, 'PT-0.5S', '< PT0S', true],
  [TYPES.epochMillis, 1700000000000n, '= 2023-11-14T23:13:20+01:00', true],
  [TYPES.bytes, 'AQL/', '= 01 02 ff', true],
  [listOf(TYPES.long), [1n, 2n], 'contains 2', true],
  [
    map,
    [
      ['a', 1n],
      ['b', 2n],
    ],
    '= [["b", 2], ["a", 1]]',
    true,
  ],
  [map, [['a', 1n]], 'contains a', true],
  [map, [['a', 1n]], 'contains ["a", 2]', false],
  [union, 5n, '> 3', true],
  [union, 'abc', '> 3', false],
  [union, 5n, '!= abc', true],
  [TYPES.opaque, '12.50', '= 12.5', true],
  [TYPES.opaque, '007', '= "7"', false],
  [TYPES.opaque, 3n, '< 3.5', true],
  [TYPES.opaque, '2024-01-01T00:00:00Z', '< 2024-01-01T00:30-01:00', true],
])('%j %o %s is %s', (type, stored, text, expected) => {
  expect(predicate(type, text)(stored)).toBe(expected);
});

test.each<[DataType, string, string]>([
  [TYPES.int, '= 30.5', 'a whole number'],
  [TYPES.int, 'contains 3', 'not text'],
  [TYPES.int, '< null', 'no order'],
  [TYPES.string, '< 10', 'in quotes'],
  [TYPES.dateTime, '< 2024-01-01T10:00+01:00', 'without an offset'],
  [TYPES.instant, '< 2024-02-30', 'not a time'],
  [listOf(TYPES.long), 'contains x', 'not a number'],
])('%j %s is refused', (type, text, message) => {
  expect(() => predicate(type, text)).toThrow(message);
});

test('a field that a value lacks matches nothing, and one in raw bytes cannot be decided', () => {
  const holds = predicate(TYPES.int, '!= 3');
  expect(holdsAt(holds, { name: 'Rex' }, ['age'])).toBe(false);
  expect(() => holdsAt(holds, { '@raw': '', '@reason': 'Unknown.' }, ['age'])).toThrow('cannot be decided');
});

test("a wrapper's field is hidden by one of the value that it holds, except after @", () => {
  const record = (fields, more = {}): DataType => ({
    kind: 'record',
    form: 'object',
    fields: Object.entries<DataType>(fields).map(([name, type]) => ({ name, type })),
    ...more,
  });
  const visit = record({ lastAccess: TYPES.instant, items: listOf(record({ sku: TYPES.string })) });
  const ttl = record({ lastAccess: TYPES.epochMillis, value: visit }, { payload: 'value' });
  expect(findField(ttl, 'lastAccess').path).toEqual(['value', 'lastAccess']);
  expect(findField(ttl, 'value.items.2.sku').path).toEqual(['value', 'items', 2, 'sku']);
  expect(nameOfPath(ttl, ['lastAccess'])).toBe('@lastAccess');
  expect(() => findField(ttl, 'items.0.skus')).toThrow('Did you mean "items.0.sku"?');
  expect(() => findField(ttl, 'items.sku')).toThrow('as in items.0.sku');
});
