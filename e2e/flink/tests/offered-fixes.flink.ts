import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, cliOutput, comparable, type OperatorDescription, scratch, succeed } from '../support/index.ts';

// Flink 1.20 writes, the plan is nothing but the first fix that `check` offers, and Flink 2.2 restores the export.

const ID = 'f66ec24fa9f81728cbfb7007d81a9ca2';
const COUNTS: OperatorDescription = {
  uid: 'counts',
  key: 'String',
  states: [{ name: 'counts', kind: 'value', type: 'java.util.Map<String, Integer>' }],
};
const MOVED: OperatorDescription = {
  uid: 'old',
  key: 'String',
  states: [{ name: 'total', kind: 'value', type: 'Long' }],
};
const WRITTEN = [
  { operator: 'counts', state: 'counts', kind: 'value', key: 'a', value: [['x', 1]] },
  {
    operator: 'counts',
    state: 'counts',
    kind: 'value',
    key: 'b',
    value: [
      ['y', -2],
      ['z', null],
    ],
  },
  { operator: 'counts', state: 'counts', kind: 'value', key: 'c', value: [] },
  { operator: 'old', state: 'total', kind: 'value', key: 'a', value: 7 },
];

test('Flink 2.2 restores a map from Kryo by the offered fix, and an operator that is moved to an id', async () => {
  const folder = scratch();
  const [stored, plan, exported] = ['stored', 'plan.json', 'exported'].map((name) => join(folder, name));
  const [before] = await succeed('1.20', [{ job: { operators: [COUNTS, MOVED] }, write: WRITTEN, save: stored }]);

  const report = JSON.parse((await cli('check', stored, '--flink', '2.2', '--json')).stdout);
  const [offered] = report.states.flatMap(({ problems }) => problems).flatMap(({ mends }) => mends);
  expect(offered.patch.states).toMatchObject([{ type: 'Map<String, Integer>', convert: true }]);
  writeFileSync(plan, JSON.stringify({ version: 1, ...offered.patch, operators: [{ from: 'old', to: ID }] }));
  await cliOutput('migrate', stored, '--flink', '2.2', '--plan', plan, '--out', exported);

  const operators = [COUNTS, { ...MOVED, uid: undefined, uidHash: ID }];
  const outcomes = await succeed(
    '2.2',
    (['heap', 'rocksdb'] as const).map((backend) => ({ job: { backend, operators }, restore: exported })),
  );
  const withoutOperator = (entries: string[]) =>
    comparable(entries.map((line) => JSON.stringify({ ...JSON.parse(line), operator: ID })).join('\n'));
  expect(before.entries).toHaveLength(WRITTEN.length);
  for (const { entries, verdicts } of outcomes) {
    expect(withoutOperator(entries)).toEqual(withoutOperator(before.entries));
    expect(verdicts.map(({ verdict }) => verdict)).toEqual(['as-is', 'as-is']);
  }
});
