import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { unwatched } from '../io/progress.ts';
import { makeTargetJob } from '../job/target-job.ts';
import { mergePlan } from '../plan/merge.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import { selectStates } from '../savepoint/select.ts';
import { checkExport, checkFully } from './with-export.ts';

const savepoint = await openFolder(fixture('operators/sql-orders-2.2'));
const place = {
  operator: selectStates(savepoint, { state: 'deduplicate-state' })[0]!.operator.id,
  state: 'deduplicate-state',
};

async function judged(column: string, type: string, plan = EMPTY_PLAN) {
  const job = await makeTargetJob(savepoint, { plan, columns: [{ ...place, column, type }] });
  const { states } = await checkFully(savepoint, job, undefined, unwatched);
  const own = states.find(({ operator, state }) => operator === place.operator && state === place.state)!;
  return { own, exported: await checkExport(savepoint, job, unwatched) };
}

test('a wider column fails by itself, and its export restores only with the fix', async () => {
  const { own, exported } = await judged('value.f0', 'VARCHAR(20)');
  expect(own).toMatchObject({ restores: false, verdict: 'incompatible', problems: [{ code: 'column-changed' }] });
  expect(exported.restores).toBe(false);
  const fixed = await judged('value.f0', 'VARCHAR(20)', mergePlan(EMPTY_PLAN, own.problems[0]!.mends[0]!.patch));
  expect(fixed.own.problems).toHaveLength(1);
  expect(fixed.exported.restores).toBe(true);
});

test('a column of another type blocks the export, also where its state is renamed', async () => {
  const { exported } = await judged('value.f1', 'BIGINT', { version: 1, states: [{ ...place, to: 'latest' }] });
  expect(exported).toMatchObject({
    restores: false,
    blockers: [{ ...place, code: 'column-changed', path: 'value.f1' }],
  });
});
