import { expect, test } from 'vitest';
import { exportStatements } from './statements.ts';

test('an effect offers the fixes of the loss that it names, and counts one in the singular', () => {
  const effect = { operator: 'a', state: 'dog', kind: 'loss', message: 'Dropped.', unit: 'entries', count: 1 };
  const losses = ['x', 'y'].map((name) => ({ ...effect, name, mends: [{ label: `Keep ${name}` }] }));
  const exported = { doubts: [], losses, effects: [{ ...effect, lossName: 'y' }, effect] };
  expect(
    exportStatements({ assessment: { report: { states: [] } }, exported, blockers: [], concernsExport: true }),
  ).toMatchObject([{ amount: '1 entry', mends: [{ label: 'Keep y' }] }, { mends: [] }]);
});
