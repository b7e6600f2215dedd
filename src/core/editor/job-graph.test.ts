import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { openFolder } from '../../../e2e/support/fixtures.ts';
import { declarationOf } from '../job/declaration.ts';
import { makeTargetJob } from '../job/target-job.ts';
import { known, unknown } from '../model/job-declaration.ts';
import { operatorIdOf } from '../model/operator-id.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import { graphOf } from './job-graph.ts';

const savepoint = await openFolder(
  fileURLToPath(new URL('../../../public/samples/new-release/savepoint', import.meta.url)),
);
const stored = (uid) => declarationOf(savepoint).operators.find(({ id }) => id.value === operatorIdOf(uid));
const withUid = (uid, more = {}) => ({ ...stored(uid), uid, ...more });

async function graph(operators, plan = EMPTY_PLAN, old?) {
  const oldDeclaration = old && { operators: old, gaps: [] };
  return graphOf(
    savepoint,
    await makeTargetJob(savepoint, { plan, declaration: { operators, gaps: [] }, oldDeclaration }),
  );
}

const rowOf = ({ rows }, uid) => rows.find((row) => row.stored?.id === operatorIdOf(uid));

test('only an id that Flink made from the topology proves a stored edge', async () => {
  const { storedEdges, nextEdges } = await graph([
    withUid('rides'),
    withUid('fares', { inputs: [0] }),
    { ...stored('zones'), inputs: [0] },
    { ...stored('report'), id: known('f'.repeat(32)), uidHash: operatorIdOf('report'), inputs: [2] },
  ]);
  expect(nextEdges).toHaveLength(3);
  expect(storedEdges).toEqual([[0, 2]]);
});

test('the old job gives the stored edges, and the place of an operator that has gone', async () => {
  const old = [withUid('rides'), withUid('fares', { inputs: [0] }), withUid('report', { inputs: [1] })];
  const { rows, storedEdges } = await graph([withUid('rides'), withUid('report', { inputs: [0] })], EMPTY_PLAN, old);
  expect(rows.slice(0, 3).map(({ pairing }) => pairing)).toEqual(['matched', 'unclaimed', 'matched']);
  expect(storedEdges).toEqual([
    [0, 1],
    [1, 2],
  ]);
});

test('an operator stands beside its likely counterpart until the plan moves or drops it', async () => {
  const job = [withUid('fares', { uid: 'takings', id: known(operatorIdOf('takings')) })];
  const planned = (rule) => graph(job, { version: 1, operators: [{ from: 'fares', ...rule }] });
  expect(rowOf(await graph([withUid('zones'), ...job]), 'zones').pairing).toBe('matched');
  expect(rowOf(await graph(job), 'fares')).toMatchObject({ pairing: 'unclaimed', next: { uid: 'takings' } });
  expect(rowOf(await graph(job), 'report').pairing).toBe('removed');
  expect(rowOf(await planned({ to: 'takings' }), 'fares')).toMatchObject({
    pairing: 'moved',
    next: { uid: 'takings' },
  });
  expect(rowOf(await planned({ drop: true }), 'fares')).toMatchObject({ pairing: 'dropped', next: undefined });
});

test('while an id is not known, no stored operator is said to be left behind', async () => {
  const { rows } = await graph([withUid('fares', { id: unknown({ reason: 'its uid is an argument' }) })]);
  expect(new Set(rows.map(({ pairing, gap }) => `${pairing}: ${gap.reason}`))).toEqual(
    new Set(['unknown: its uid is an argument']),
  );
});
