import { expect, test } from 'vitest';
import { type Fault, fuzz } from './runner.ts';

test('damaged input ends in a result or a typed error', { timeout: 600_000 }, async () => {
  const faults: Fault[] = [];
  const counts = Object.values(await fuzz({ seed: 1, cases: 4000 }, (fault) => faults.push(fault)));
  expect(faults).toEqual([]);
  expect(counts.reduce((sum, { results, refusals }) => sum + results + refusals, 0)).toBe(4000);
});
