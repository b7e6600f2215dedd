import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { type CheckSettings, checkFolder } from '../../../e2e/support/check.ts';
import { dump, fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { makeTargetJob } from '../job/target-job.ts';
import { parseFlinkVersion } from '../model/flink-version.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import { planMigration } from '../migrate/planning.ts';

// Outcomes that differ between versions of Flink. Each case.json holds what real Flink did.

const at = (path: string) => fixture(`versions/${path}`);
const json = (path: string) => JSON.parse(readFileSync(at(path), 'utf8'));
const codes = ({ problems, states }) =>
  [...problems, ...states.flatMap((state) => state.problems)].map(({ code }) => code);

const CASES: [name: string, savepoint: string, settings: CheckSettings][] = [
  ['ttl-value-list', 'no-ttl', { newSavepoint: at('ttl-value-list/with-ttl') }],
  ['ttl-2.1-heap', 'no-ttl', { newSavepoint: at('ttl-2.1-heap/with-ttl') }],
  ['ttl-map-null', 'savepoint-2.2.0', { plan: json('ttl-map-null/on.json') }],
  ['hidden-ctor-2.1', 'savepoint-2.1.3', { classes: at('hidden-ctor-2.1/new') }],
];

describe.each(CASES)('%s', (name, savepoint, settings) => {
  const runs = json(`${name}/case.json`).runs.filter(({ restoredBy }) => restoredBy.startsWith('2.'));

  test.each(runs)('on $restoredBy with $backend', async ({ restoredBy, backend, verdict, restores, failsAt }) => {
    const { states } = await checkFolder(at(`${name}/${savepoint}`), { ...settings, flink: restoredBy });
    const { verdict: ours, outcomes } = states.find(({ kind }) => kind === 'value' || kind === 'map');
    expect([ours, outcomes[backend].restores, outcomes[backend].failsAt]).toEqual([verdict, restores, failsAt]);
  });
});

test('an export that adds TTL gives a null map value its time too', async () => {
  const savepoint = await openFolder(at('ttl-map-null/savepoint-2.2.0'));
  const { result } = await planMigration(
    savepoint,
    await makeTargetJob(savepoint, { plan: json('ttl-map-null/on.json') }),
  );
  const values = (await dump(result)).lines
    .map((line) => JSON.parse(line))
    .filter(({ kind }) => kind === 'map')
    .map(({ value }) => value);
  expect(values).toContainEqual({ lastAccess: 1_700_000_000_000, value: null });
  expect(values).not.toContain(null);
});

test('a constructor that is not public works from Flink 2.2', async () => {
  const settings = { classes: at('hidden-ctor-2.1/new'), flink: '2.2' };
  expect((await checkFolder(at('hidden-ctor-2.1/savepoint-2.1.3'), settings)).restores).toBe(true);
});

test.each([
  ['2.2', 'restore', 'access'],
  ['2.3', 'write', 'write'],
])('a number that widens in an unregistered subclass fails on Flink %s at: %s, %s', async (flink, heap, rocksdb) => {
  const { states } = await checkFolder(at('subclass-2.3/savepoint-2.3.0'), { classes: at('subclass-2.3/new'), flink });
  expect(states.find(({ state }) => state === 'animal').outcomes).toMatchObject({
    heap: { restores: false, failsAt: heap },
    rocksdb: { restores: false, failsAt: rocksdb },
  });
});

describe.each(['bitmap', 'on-conflict'])("Flink 2.3's %s", (name) => {
  test('restores there, which is the version that is taken', async () => {
    expect(await checkFolder(at(name))).toMatchObject({ flink: '2.3', restores: true });
  });

  test('neither restores on 2.2 nor is exported for it', async () => {
    const report = await checkFolder(at(name), { flink: '2.2' });
    expect([report.restores, new Set(codes(report))]).toEqual([false, new Set(['class-gone'])]);
    const savepoint = await openFolder(at(name));
    const job = await makeTargetJob(savepoint, { plan: EMPTY_PLAN, flink: parseFlinkVersion('2.2') });
    const { blockers } = (await planMigration(savepoint, job)).log;
    expect(blockers.map(({ message }) => message)).toEqual([expect.stringContaining('Flink 2.2 does not have')]);
  });
});

test('version 7 of _metadata, which no Flink writes, is refused', async () => {
  await expect(openFolder(at('metadata-7'))).rejects.toThrow('version 7 of _metadata is not known');
});

test('a version newer than the known ones gets neither a yes nor a no', async () => {
  const sound = await checkFolder(at('bitmap'), { flink: '2.4', exported: true });
  expect([sound.restores, sound.byItself, codes(sound)]).toEqual([null, null, ['version-unknown']]);
  const [, savepoint, settings] = CASES[0];
  const refused = await checkFolder(at(`ttl-value-list/${savepoint}`), { ...settings, flink: '2.4' });
  expect(refused.restores).toBeNull();
  expect(refused.states[0].outcomes).toEqual({ heap: { restores: null }, rocksdb: { restores: null } });
});
