import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkAcceptedNames } from '../check/accepted-names.ts';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { targetJob } from '../../../e2e/support/migration.ts';
import { unwatched } from '../io/progress.ts';
import { memorySink, type Sink } from '../io/sink.ts';
import { toBase64 } from '../io/text.ts';
import { exportSavepoint } from './export.ts';
import { commit, exportInput, planExport, runTask } from './tasks.ts';

const SHOP = 'savepoints/1.18-shop-rocksdb-compressed/savepoint';
const OFFSETS = { operator: 'fbddcd6d5b21683485da6382923e2152', state: 'offsets' };
const OLDER = { operator: 'customers', state: 'profile', delete: [{ where: [{ field: 'age', is: '>', value: 30 }] }] };
const DOG = 'package com.acme; public class Dog { public double weight; public String name; public long age; }';
const WIDER = { classes: [{ from: 'com.acme.Dog', fields: [{ field: 'age', convert: true }] }] };

const throughJson = (value) => JSON.parse(JSON.stringify(value));

async function filesOf(sink: Sink) {
  const files = (await sink.written()).map(async (file) => [file.name, toBase64(await file.read(0, file.size))]);
  return Object.fromEntries(await Promise.all(files));
}

/** Each step opens the savepoint anew, as another process would. */
function elsewhere(path: string, plan = {}, classes?: Record<string, string>) {
  const open = async () => {
    const savepoint = await openFolder(fixture(path));
    return [savepoint, await targetJob(savepoint, plan, classes)] as const;
  };
  const input = async () => exportInput(...(await open()), checkAcceptedNames);
  const sink = memorySink();
  async function results() {
    const tasks = throughJson(await planExport(await input(), unwatched));
    const [shuffled] = fc.sample(fc.shuffledSubarray(tasks, { minLength: tasks.length }), { seed: 3, numRuns: 1 });
    expect(shuffled).not.toEqual(tasks);
    const done = [];
    for (const task of shuffled) done.push(throughJson(await runTask(await input(), task, sink, unwatched)));
    return done;
  }
  return { open, sink, results, commit: async (done) => commit(await input(), done, sink, unwatched) };
}

test.each([
  ['a copy', SHOP, {}],
  [
    'a deletion beside a new max parallelism and uid',
    SHOP,
    { states: [OLDER], operators: [{ from: 'customers', to: 'people', maxParallelism: 300 }] },
  ],
  [
    'a union without repeats',
    SHOP,
    {
      states: [
        { ...OFFSETS, distinct: true, set: [0, 1, 2].map((subtask) => ({ subtask, element: 0, value: ['same', 1] })) },
      ],
    },
  ],
  ['a key that one subtask holds', SHOP, { operators: [{ from: 'customers', delete: [{ key: 'customer-86' }] }] }],
  ['records in flight', 'checkpoints/1.20-unaligned-heap/savepoint', {}],
  ['an incremental checkpoint', 'checkpoints/1.20-incremental-lz4/savepoint', {}],
  ['int to long', 'evolution/int-to-long/savepoint-2.2.0', WIDER, { 'Dog.java': DOG }],
])('shuffled tasks that pass through JSON give the same savepoint for %s', async (_name, path, plan, classes?) => {
  const shuffled = elsewhere(path, plan, classes);
  const sink = memorySink();
  const summary = await exportSavepoint(...(await shuffled.open()), sink, unwatched, checkAcceptedNames);
  expect(await shuffled.commit(await shuffled.results())).toEqual(summary);
  expect(await filesOf(shuffled.sink)).toEqual(await filesOf(sink));
});

test('a commit that lacks a result, or has one twice, writes no _metadata', async () => {
  const { results, commit, sink } = elsewhere('evolution/int-to-long/savepoint-2.2.0');
  const [first, ...others] = await results();
  for (const given of [others, [others[0], ...others], [first, first, ...others]])
    await expect(commit(given)).rejects.toThrow('one result for each');
  expect(await filesOf(sink)).not.toHaveProperty('_metadata');
});

test('only the commit can tell that a rule met no entry in any subtask', async () => {
  const { results, commit } = elsewhere('savepoints/1.20-shop-inline/savepoint', {
    operators: [{ from: 'customers', delete: [{ key: 'nobody' }] }],
  });
  await expect(commit(await results())).rejects.toThrow('does not have it');
});
