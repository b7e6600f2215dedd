import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkFolder, checkOpened } from '../../../e2e/support/check.ts';
import { builtInRegistry } from '../../../e2e/support/families.ts';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { inputOf, sample } from '../../../e2e/support/flink-values.ts';
import { migrated, targetJob } from '../../../e2e/support/migration.ts';
import { freeFormSnapshot } from '../families/custom/define.ts';
import { readEnvelope } from '../families/shared/envelope.ts';
import { unwatched } from '../io/progress.ts';
import { rewriteStates } from '../savepoint/rewrite.ts';
import { withSchema } from '../savepoint/state-info.ts';
import { checkSavepoint } from './check.ts';
import { ScanCache } from './scan-cache.ts';
import { checkFully } from './with-export.ts';

const UNDAMAGED = { scans: new ScanCache(true) };

// Findings that come from something other than the fields of a POJO.

const plan = (parts = {}) => ({ version: 1 as const, ...parts });
const edit = (name: string, text: string) => plan({ sources: [{ name, text }] });
const stateOf = ({ states }, name: string) => states.find(({ state }) => state === name);
const codes = ({ problems }) => problems.map(({ code }) => code);
const packageOf = (savepoint, state: string) =>
  savepoint.operators
    .flatMap(({ states }) => states)
    .find(({ name }) => name === state)
    .views[0].schema.value.userClass.replace(/\.\w+$/, '');
const longerItem = (savepoint) =>
  edit(
    'LineItem.java',
    `package ${packageOf(savepoint, 'cart')};
     public class LineItem { public java.math.BigDecimal price; public int quantity; public String sku; public int added; }`,
  );

describe("ForSt's asynchronous states", async () => {
  const savepoint = await openFolder(fixture('checkpoints/2.2-forst-async/savepoint'));

  test('restore unchanged, and are not migrated', async () => {
    expect((await checkOpened(savepoint)).restores).toBe(true);
    const report = await checkOpened(savepoint, { plan: longerItem(savepoint) });
    expect(stateOf(report, 'cart')).toMatchObject({ restores: false, problems: [{ code: 'async-migration' }] });
    expect(stateOf(report, 'address').restores).toBe(true);
  });

  test('are not promised to restore from an export, which is canonical', async () => {
    const report = await checkOpened(savepoint, { plan: longerItem(savepoint), exported: true });
    expect(report.export).toMatchObject({ restores: null, doubts: [{ message: expect.stringMatching(/ForSt/) }] });
  });
});

describe('records in flight', async () => {
  const savepoint = await openFolder(fixture('checkpoints/1.20-unaligned-heap/savepoint'));

  test('put a changed type in doubt, and block its export', async () => {
    expect(codes(await checkOpened(savepoint))).not.toContain('in-flight-records');
    const report = await checkOpened(savepoint, { plan: longerItem(savepoint) });
    expect(report.restores).toBe(null);
    expect(codes(report)).toContain('in-flight-records');
    await expect(migrated(savepoint, longerItem(savepoint))).rejects.toThrow(/unaligned checkpoint/);
  });

  test('stay in doubt in an export for Flink 2 that rewrites no state', async () => {
    const stateful = savepoint.operators.filter(({ states }) => states.some(({ kind }) => kind === 'value'));
    const operators = stateful.map(({ id }) => ({ from: id, drop: true }));
    const report = await checkOpened(savepoint, { plan: plan({ operators }), flink: '2.2', exported: true });
    expect(report.restores).toBe(null);
    expect(report.export!.doubts[0].message).toMatch(/records in flight/);
  });
});

describe("against a new job's savepoint", async () => {
  const savepoint = await openFolder(fixture('evolution/int-to-long/savepoint-1.20.1'));
  const against = (change, settings = {}) => {
    const operators = savepoint.operators.map((operator) =>
      operator.states.some(({ name }) => name === 'dog') ? { ...operator, ...change(operator) } : operator,
    );
    return checkOpened(savepoint, { newSavepoint: { ...savepoint, operators }, ...settings });
  };

  test('another max parallelism fails until the plan changes it, unless it may be the default', async () => {
    const report = await against(() => ({ maxParallelism: 64 }));
    expect(report).toMatchObject({ restores: false, problems: [{ code: 'max-parallelism' }] });
    const fixed = { plan: plan(report.problems[0].mends[0].patch), exported: true };
    expect((await against(() => ({ maxParallelism: 64 }), fixed)).restores).toBe(true);
    expect((await against(() => ({ parallelism: 100, maxParallelism: 256 }))).restores).toBe(null);
    expect((await against(() => ({ parallelism: 200, maxParallelism: 512 }))).restores).toBe(false);
  });

  test('another kind of state fails on declaring it', async () => {
    const report = await against(({ states }) => ({ states: states.map((state) => ({ ...state, kind: 'list' })) }));
    expect(stateOf(report, 'dog')).toMatchObject({
      problems: [{ code: 'kind-changed' }],
      outcomes: { heap: { failsAt: 'declare' }, rocksdb: { failsAt: 'declare' } },
    });
  });

  test('an id without a partner fails, and the operator with the same states is suggested', async () => {
    const report = await against(() => ({ id: '0'.repeat(32), uid: 'kennel' }));
    expect(report).toMatchObject({ restores: false, problems: [{ code: 'no-partner' }] });
    expect(report.problems[0].mends[0].patch.operators).toMatchObject([{ to: 'kennel' }]);
  });
});

test.each([
  ['as-is', true],
  ['after-migration', true],
  ['incompatible', false],
] as const)("a plugin's successor that resolves to %s decides", async (verdict, restores) => {
  const track = freeFormSnapshot({
    className: 'com.example.geo.TrackSerializer$Snapshot',
    snapshot: {
      version: 7,
      read: (input) => ({ unit: input.utf(), rest: input.take(19) }),
      write(out, { unit, rest }) {
        out.utf(unit);
        out.copy(rest);
      },
      next: (old) => ({ ...old, unit: 'feet' }),
      resolve: () => verdict,
    },
    serializer: () => ({ read: (input) => Array.from({ length: input.i8() }, () => input.i16()), write() {} }),
  });
  const savepoint = await openFolder(fixture('custom/savepoint'), { registry: builtInRegistry([track]) });
  expect(stateOf(await checkOpened(savepoint), 'track')).toMatchObject({ verdict, restores });
});

test.each(['Dog.java', 'com/acme/Dog.java'])(
  'a source %s that no longer declares its class is not taken for untouched',
  async (name) => {
    const savepoint = await openFolder(fixture('evolution/int-to-long/savepoint-1.20.1'));
    const renamed = edit(name, 'package com.acme; public class Hound { public int age; }');
    const report = await checkOpened(savepoint, { plan: renamed });
    expect(report).toMatchObject({ restores: null, problems: [{ code: 'class-undeclared' }] });
    await expect(migrated(savepoint, renamed)).rejects.toThrow(/no longer declares com.acme.Dog/);
    const fixed = { ...renamed, ...report.problems[0].mends[0].patch };
    expect((await checkOpened(savepoint, { plan: fixed, exported: true })).restores).toBe(true);
  },
);

describe('Avro', () => {
  const folder = fixture('avro/savepoint-1.20');
  const answers = (report) =>
    ['specific', 'generic', 'reflect'].map((name) => [stateOf(report, name).verdict, stateOf(report, name).restores]);
  // As in avro.flink.ts, where Flink fails on the generic record.
  const changed = [
    ['after-migration', true],
    ['after-migration', false],
    ['after-migration', true],
  ];

  test('is judged by .avsc files and reflected classes', async () => {
    // The job took its generic schema from the generated class, which adds a property to each string.
    expect(answers(await checkFolder(folder, { classes: fixture('avro/old') }))).toEqual([
      ['as-is', true],
      ['after-migration', true],
      ['as-is', true],
    ]);
    expect(answers(await checkFolder(folder, { classes: fixture('avro/new') }))).toEqual(changed);
  });

  test('is judged by the SCHEMA$ of a generated class', async () => {
    const [schema, note] = ['Order.avsc', 'Note.java'].map((name) => readFileSync(fixture(`avro/new/${name}`), 'utf8'));
    const order = `package com.acme.shop; public class Order extends org.apache.avro.specific.SpecificRecordBase {
      public static final org.apache.avro.Schema SCHEMA$ = new org.apache.avro.Schema.Parser().parse(${JSON.stringify(schema)}); }`;
    const savepoint = await openFolder(folder);
    const job = await targetJob(savepoint, {}, { 'Order.java': order, 'Note.java': note });
    expect(answers(await checkFully(savepoint, job, undefined, unwatched))).toEqual(changed);
  });
});

describe('SQL', async () => {
  const orders = await openFolder(fixture('operators/sql-orders-2.2'));
  const state = 'deduplicate-state';
  const operator = orders.operators.find(({ states }) => states.some(({ name }) => name === state))!.id;
  /** The report of that state, were its values of another type. */
  async function holding(value, flink: string, classes?: Record<string, string>) {
    const savepoint = rewriteStates(orders, (_, { info, schema }) =>
      info.name === state ? { info: withSchema(info, { ...schema, value }) } : undefined,
    );
    return stateOf(await checkSavepoint(savepoint, await targetJob(savepoint, { flink }, classes), UNDAMAGED), state);
  }

  test('a widened column fails by itself, and restores from an export', async () => {
    const sql = [{ operator, state, column: 'value.f2.city', type: 'STRING' }];
    const report = await checkOpened(orders, { plan: plan({ sql }), exported: true });
    expect(report).toMatchObject({ byItself: false, restores: true });
    expect(codes(stateOf(report, state))).toEqual(['column-changed']);
  });

  test('a serializer that the version lacks fails', async () => {
    expect((await holding(sample('variant').snapshot, '2.2')).restores).toBe(true);
    expect(await holding(sample('variant').snapshot, '2.0')).toMatchObject({
      restores: false,
      problems: [{ code: 'class-gone' }],
    });
  });

  test('a RAW column under Kryo is in doubt once classes are given', async () => {
    expect((await holding(sample('kryo in an array').snapshot, '2.2')).restores).toBe(true);
    expect((await holding(sample('kryo in an array').snapshot, '2.2', { 'A.java': 'class A {}' })).restores).toBe(null);
  });

  test('the class of a RAW type must be there', async () => {
    const text = Buffer.from(sample('kryo in an array').snapshotBytes).toString('latin1');
    const bytes = new Uint8Array(Buffer.from(text.replaceAll('java.util.UUID', 'acme.util.UUID'), 'latin1'));
    const snapshot = readEnvelope(inputOf(bytes), builtInRegistry());
    expect(codes(await holding(snapshot, '2.2', { 'A.java': 'class A {}' }))).toContain('class-gone');
  });
});
