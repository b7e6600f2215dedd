import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SQL_COLUMNS } from '../../../src/core/families/sql/column-rules.ts';
import { selectStates } from '../../../src/core/savepoint/select.ts';
import { fixture, openFolder } from '../../support/fixtures.ts';
import { cliOutput, FLINK_VERSIONS, runJava, scratch } from '../support/index.ts';

const statesIn = async (folder: string) => selectStates(await openFolder(folder));
const columnsIn = async (folder: string) =>
  (await statesIn(folder)).map(({ state }) => [state.name, SQL_COLUMNS.list(state.views[0].schema)]);

describe.each(FLINK_VERSIONS)('Flink %s', (version) => {
  test('resumes a SQL job with wider columns from an export, and from nothing else', async () => {
    const folder = scratch();
    const [narrow, wide, exported, plan] = ['narrow', 'wide', 'exported', 'plan.json'].map((name) =>
      join(folder, name),
    );
    const run = async (...runs: string[]) => (await runJava(version, 'sql.Orders', runs)).trimEnd().split('\n');

    const [, , refused] = await run(
      `narrow,heap,save,${narrow}`,
      `wide,heap,save,${wide}`,
      `wide,heap,resume,${narrow}`,
    );
    expect(refused).toBe('StateMigrationException');

    // The planner decides the types of the wide job, and the what-if must offer a mend for each that differs.
    const wanted = await statesIn(wide);
    const sql = (await statesIn(narrow)).flatMap(({ operator, state }, index) => {
      const columns = SQL_COLUMNS.list(wanted[index].state.views[0].schema).filter(({ depth }) => depth === 0);
      const where = { operator: operator.id, state: state.name };
      return columns.flatMap((column) => SQL_COLUMNS.judge(state.views[0].schema, column, where).fix?.patch.sql ?? []);
    });
    writeFileSync(plan, JSON.stringify({ version: 1, sql }));
    await cliOutput('migrate', narrow, '--out', exported, '--plan', plan, '--flink', version);
    expect(await columnsIn(exported)).toEqual(await columnsIn(wide));

    const rest = '2611], [+I[[new]]], {door=back}]';
    const rows = [
      `+I[a name that needs the room, 100, +I[Leiden, ${rest}`,
      '+I[ada, 101]',
      '+I[bob, 2]',
      `+U[ada, 100, +I[Leiden, ${rest}`,
      `-U[ada, 1, +I[Delft, ${rest}`,
    ].join('; ');
    expect(await run(`wide,heap,resume,${exported}`, `wide,rocksdb,resume,${exported}`)).toEqual([rows, rows]);
  });

  test.runIf(version === '2.2')('writes the snapshots and values that the unit tests read', async () => {
    await expect(await runJava(version, 'values.Main')).toMatchFileSnapshot(fixture('operators/values-2.2.jsonl'));
  });
});
