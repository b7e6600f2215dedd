import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkFolder, checkOpened } from '../../../e2e/support/check.ts';
import { openFiles } from '../../../e2e/support/families.ts';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { migrated } from '../../../e2e/support/migration.ts';
import { savepointFiles } from '../../cli/node-files.ts';
import { memorySource } from '../io/source.ts';

// What no snapshot shows must not pass for a restore.

const sample = (path: string) => fixture(`../../public/samples/${path}`);

describe('a List field under Kryo on its way to Flink 2', () => {
  const folder = fixture('evolution/list-field-unchanged');
  const exported = async (settings: object) =>
    (await checkFolder(`${folder}/savepoint-1.20.1`, { flink: '2.2', exported: true, ...settings })).export!;

  test.each([{}, { oldClasses: `${folder}/old` }])('is not left under Kryo on a guess, given %j', async (settings) => {
    const { restores, blockers } = await exported(settings);
    expect(restores).toBe(false);
    expect(blockers.map(({ message }) => message).join()).toContain("Give the new job's classes");
  });

  test('leaves Kryo once the classes show its elements', async () => {
    const { blockers } = await exported({ classes: `${folder}/new` });
    const plan = { version: 1, ...blockers[0]!.mends[0]!.patch };
    expect(await exported({ classes: `${folder}/new`, plan })).toMatchObject({ restores: true });
  });

  test('is in doubt on the way back, where Flink 1 would leave it to Kryo', async () => {
    const { blockers } = await exported({ classes: `${folder}/new` });
    const classes = Object.fromEntries(
      readdirSync(`${folder}/new`).map((name) => [name, readFileSync(`${folder}/new/${name}`, 'utf8')]),
    );
    const plan = { flink: '2.2', ...blockers[0]!.mends[0]!.patch };
    const { result } = await migrated(await openFolder(`${folder}/savepoint-1.20.1`), plan, classes);
    const report = await checkOpened(result, { flink: '1.20', exported: true });
    expect(report.restores).toBe(null);
    expect(report.export!.doubts.map(({ message }) => message).join()).toContain('Flink 1 leaves a List<');
  });
});

test.each([false, true])('damage within a data file is a doubt for the same job (exported: %s)', async (exported) => {
  const files = await savepointFiles(sample('int-to-long/savepoint'));
  const largest = files.toSorted((left, right) => right.size - left.size)[0]!;
  const bytes = (await largest.read(0, largest.size)).slice().fill(0xfe, 40_000, 42_000);
  const damaged = files.map((file) => (file === largest ? memorySource(file.name, bytes) : file));
  expect((await checkOpened(await openFiles(files), { exported })).restores).toBe(true);
  const report = await checkOpened(await openFiles(damaged), { exported });
  expect(report.restores).toBe(null);
  expect(report.states.find(({ state }) => state === 'profile')!.problems).toMatchObject([
    { code: 'unreadable', message: expect.stringContaining(largest.name) },
  ]);
});
