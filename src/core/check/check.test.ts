import { expect, test } from 'vitest';
import { checkFolder } from '../../../e2e/support/check.ts';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { CancelledError } from '../io/errors.ts';
import { unwatched } from '../io/progress.ts';
import { makeTargetJob } from '../job/target-job.ts';
import { mergePlan } from '../plan/merge.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import { checkSavepoint } from './check.ts';
import { ScanCache } from './scan-cache.ts';
import { escapeMarkdown, reportMarkdown } from './markdown.ts';
import { reportText } from './plain-text.ts';
import { scanForCheck } from './scan.ts';

// The outcomes are those that real Flink had with these savepoints and classes.
const saved = (name: string) => fixture(`evolution/${name}/savepoint-1.20.1`);
const check = (name: string, settings = {}) =>
  checkFolder(saved(name), { classes: fixture(`evolution/${name}/new`), ...settings });
const ownState = ({ states }) => states.find(({ state }) => state !== 'SourceReaderState');
const edit = (fields: string) => ({
  ...EMPTY_PLAN,
  sources: [{ name: 'Dog.java', text: `package com.acme; public class Dog { ${fields} }` }],
});

test('a changed type fails on declaring the state, and its mend makes an export restore', async () => {
  const state = ownState(await check('int-to-long'));
  expect(state.outcomes.rocksdb).toEqual({ restores: false, failsAt: 'declare', exception: 'StateMigrationException' });
  const age = state.fields.find(({ path }) => path === 'age');
  expect(age).toMatchObject({ change: 'type-changed', verdict: 'incompatible', oldType: 'int', newType: 'long' });
  const plan = mergePlan(EMPTY_PLAN, age.mends[0].patch);
  expect(await check('int-to-long', { plan, exported: true })).toMatchObject({ restores: true, byItself: false });
  expect(await check('int-to-long', { exported: true })).toMatchObject({ restores: false });
});

test('a stored null fails a primitive field at another moment on each backend', async () => {
  const state = ownState(await check('integer-to-int-stored-null'));
  expect(state).toMatchObject({
    verdict: 'as-is',
    outcomes: { heap: { failsAt: 'restore' }, rocksdb: { failsAt: 'access' } },
  });
  expect(state.problems).toMatchObject([{ code: 'null-in-primitive', path: 'age', offenders: { count: 1 } }]);
});

test('an edit does not restore until a whole scan has run, which then serves later edits', async () => {
  const savepoint = await openFolder(saved('int-to-long'));
  const job = await makeTargetJob(savepoint, {
    plan: edit('public String name; public int age; public double weight; public long id;'),
  });
  const scans = new ScanCache();
  const cancelled = { begin() {}, advance: () => Promise.reject(new CancelledError()) };
  await expect(scanForCheck(savepoint, job, scans, cancelled)).rejects.toThrow(CancelledError);
  expect(await checkSavepoint(savepoint, job, { scans })).toMatchObject({ restores: null, needsScan: true });
  await scanForCheck(savepoint, job, scans, unwatched);
  const later = await makeTargetJob(savepoint, {
    plan: edit('public int age; public double weight;'),
  });
  const report = await checkSavepoint(savepoint, later, { scans });
  expect(report).toMatchObject({ restores: true, needsScan: false });
  expect(ownState(report).warnings).toMatchObject([{ code: 'field-removed', path: 'name' }]);
});

test('a changed map key fails on RocksDB, and merges entries on heap', async () => {
  const state = ownState(await check('map-state-key-remove-field'));
  expect(state.outcomes).toMatchObject({ heap: { restores: true }, rocksdb: { restores: false, failsAt: 'declare' } });
  expect(state.warnings.map(({ code }) => code)).toContain('map-keys-merge');
});

test('a moved class is suggested, and not applied', async () => {
  const [problem] = ownState(await check('package-moved-and-more')).problems;
  expect(problem).toMatchObject({
    code: 'class-gone',
    fails: { heap: { exception: 'ClassNotFoundException: com.acme.Dog' } },
  });
  expect(problem.mends[0].patch).toEqual({ classes: [{ from: 'com.acme.Dog', to: 'com.acme.pets.Dog' }] });
});

test('a subclass without a schema is not judged unless its values contradict the new class', async () => {
  const name = 'subclass-from-heap-add-field';
  const old = fixture(`evolution/${name}/old`);
  expect((await check(name)).restores).toBe(false);
  expect((await check(name, { classes: old })).restores).toBe(null);
  expect((await check(name, { classes: old, oldClasses: old })).restores).toBe(true);
});

test('the upgrade report needs no classes', async () => {
  const report = await checkFolder(saved('list-field-unchanged'), { flink: '2.2' });
  expect(report).toMatchObject({ restores: false, isUpgrade: true });
  expect(ownState(report).kryo).toMatchObject([{ className: 'java.util.List', outcome: 'fails' }]);
  expect(reportMarkdown(report)).toContain('| java.util.List | fails |');
  expect(reportText(report)).toMatch(/does not restore this savepoint: 1 of 2 states\.\n$/);
  expect((await checkFolder(saved('int-to-long'), { flink: '2.2' })).restores).toBe(true);
});

test('TTL can be switched on only from Flink 2.1', async () => {
  const plan = { ...EMPTY_PLAN, states: [{ operator: 'dog-operator', state: 'dog', ttl: true }] };
  expect(ownState(await checkFolder(saved('int-to-long'), { plan })).verdict).toBe('incompatible');
  expect(ownState(await checkFolder(saved('int-to-long'), { plan, flink: '2.2' })).verdict).toBe('after-migration');
});

test("a new job's savepoint gives the types, and shows operators and states without a partner", async () => {
  const against = (newSavepoint: string) => checkFolder(saved('int-to-long'), { newSavepoint });
  expect((await against(saved('int-to-long'))).restores).toBe(true);
  expect(ownState(await against(saved('list-field-unchanged'))).verdict).toBe('after-migration');
  const plan = { ...EMPTY_PLAN, operators: [{ from: 'dog-operator', to: 'visits-operator' }] };
  const moved = await checkFolder(saved('int-to-long'), {
    newSavepoint: saved('map-state-key-remove-field'),
    plan,
    exported: true,
  });
  expect(moved).toMatchObject({ byItself: false, restores: true });
  expect(ownState(moved).warnings).toMatchObject([{ code: 'no-partner' }]);
  const other = await against(fixture('savepoints/1.20-shop-inline/savepoint'));
  expect(other.restores).toBe(false);
  expect(other.problems.map(({ code }) => code)).toContain('no-partner');
});

test('names stay text in Markdown', () => {
  expect(escapeMarkdown('<b>|[x](http://y)\n# @all')).toBe('\\<b\\>\\|\\[x\\](http\\://y) \\# \\@all');
});
