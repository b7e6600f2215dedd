import { expect, test } from 'vitest';
import type { Value } from '../serializers/value.ts';
import { compileConditions } from './condition.ts';
import type { Condition } from './plan/schema.ts';

const holds = (stored: Value, is: Condition['is'], value: Value, field = 'value') =>
  compileConditions([{ field, is, value }], {})({ value: stored });

test.each<[Value, Condition['is'], Value, boolean]>([
  [9007199254740993n, '>', 9007199254740992n, true],
  [3n, '=', 3, true],
  ['12.50', '=', 12.5, true],
  ['007', '=', '7', false],
  ['9.5', '<', '10', true],
  ['2024-01-01T00:00:00.500Z', '>', '2024-01-01T00:00:00Z', true],
  ['2024-01-01T00:00:00Z', '<', '2024-01-02', true],
  [null, '<', 5, false],
  [null, '>=', 5, false],
  [null, '=', null, true],
  [['a', 'b'], 'contains', 'b', true],
  ['Rex', 'starts-with', 'R', true],
])('%o %s %o is %s', (stored, is, value, expected) => {
  expect(holds(stored, is, value)).toBe(expected);
});

test('a field that a value lacks matches nothing, and one in raw bytes cannot be decided', () => {
  expect(holds({ name: 'Rex' }, '!=', 3, 'age')).toBe(false);
  expect(() => holds({ '@raw': '', '@reason': 'Unknown.' }, '=', 3, 'age')).toThrow('cannot be decided');
});
