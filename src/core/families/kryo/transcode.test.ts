import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { classesAt } from '../../../../e2e/support/classes.ts';
import { decodingWith } from '../../../../e2e/support/families.ts';
import { dump, fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { readerOf, sample, zoo } from '../../../../e2e/support/kryo-samples.ts';
import { savepointFiles } from '../../../cli/node-files.ts';
import { open } from '../../api/library.ts';
import { checkAcceptedNames } from '../../check/accepted-names.ts';
import { unwatched } from '../../io/progress.ts';
import { toHex } from '../../io/text.ts';
import { bytesOf } from '../../io/writer.ts';
import { overlay, parseSources } from '../../java/library.ts';
import { makeTargetJob } from '../../job/target-job.ts';
import { dryRun } from '../../migrate/export.ts';
import { planMigration } from '../../migrate/planning.ts';
import { parseFlinkVersion } from '../../model/flink-version.ts';
import { isRaw, toJson } from '../../model/value.ts';
import { BIG_DECIMAL } from '../basic/big-numbers.ts';
import { STRING } from '../basic/string.ts';
import { PojoSnapshot } from '../pojo/snapshot.ts';
import { scalarNode } from './graph.ts';
import { NativeWriter } from './native-writer.ts';
import { graphReader } from './serializer.ts';
import { KryoSetup } from './setup.ts';

const club = (path) => fixture(`kryo/club/${path}`);
const text = (path) => readFileSync(club(path), 'utf8');
const valuesOf = (lines) =>
  lines.map((line) => JSON.parse(line)).map(({ state, key, value }) => [`${state} ${key}`, value]);
const linesOf = (path) => Object.fromEntries(valuesOf(text(path).trim().split('\n')));

const [oldClasses, newClasses] = [await classesAt(club('old')), await classesAt(club('new'))];
const PLAN = JSON.parse(text('plan.json'));

async function migrate({ flink, classes, plan = { version: 1 }, old = oldClasses }) {
  const savepoint = await openFolder(club('savepoint-1.20.1'), old ? { decoding: decodingWith(old, 1) } : {});
  const job = await makeTargetJob(savepoint, { plan, classes, flink: parseFlinkVersion(flink) });
  const { result, log, newDecoding } = await planMigration(savepoint, job);
  return {
    blockers: log.blockers,
    effects: async () => (await dryRun(savepoint, job, unwatched, checkAcceptedNames)).filter(({ count }) => count > 0),
    values: async () => Object.fromEntries(valuesOf((await dump({ ...result, decoding: newDecoding })).lines)),
  };
}

/** The old classes, with one of them edited. */
async function edited(name, from, to) {
  const source = { name: `${name}.java`, text: text(`old/${name}.java`).replace(from, to) };
  return overlay((await parseSources([source], oldClasses)).library, oldClasses);
}

test('a value that is raw for want of a class names it, though not in a dump', async () => {
  const savepoint = await open(await savepointFiles(club('savepoint-1.20.1')));
  const rawIn = (value) =>
    isRaw(value) ? [value] : value && typeof value === 'object' ? Object.values(value).flatMap(rawIn) : [];
  const raw = [];
  for await (const { value } of savepoint.entries()) raw.push(...rawIn(value));
  const wanting = raw.filter((value) => value['@reason'].includes('that class is needed'));
  expect(wanting.length).toBeGreaterThan(0);
  for (const value of wanting) {
    expect(value['@reason']).toContain(`Kryo stored ${value['@needsClass']} without`);
    expect(Object.keys(JSON.parse(toJson(value)))).toEqual(['@raw', '@reason']);
  }
});

describe('to Flink 2', () => {
  test('the plan gives the values that Flink 2.2 read', async () => {
    const { blockers, values } = await migrate({ flink: '2.2', classes: newClasses, plan: PLAN });
    expect(blockers).toEqual([]);
    expect(await values()).toEqual(linesOf('migrated.jsonl'));
  });

  test('without a plan, what leaves Kryo waits for one', async () => {
    const { blockers } = await migrate({ flink: '2.2', classes: newClasses });
    expect(blockers.map(({ state, path }) => path ?? state).sort()).toEqual([
      'badges',
      'coupons',
      'interests',
      'prices',
      'rewards',
    ]);
    expect(blockers.every(({ mends }) => mends.length > 0)).toBe(true);
  });

  test('the new classes are not taken for the old ones', async () => {
    const { blockers } = await migrate({ flink: '2.2', classes: newClasses, plan: PLAN, old: null });
    expect(blockers.map(({ message }) => /club\.\w+/.exec(message)[0]).sort()).toEqual(['club.Coupon', 'club.Wallet']);
  });
});

describe('within Flink 1', () => {
  const written = linesOf('written.jsonl');

  test('unchanged classes are copied', async () => {
    const { effects, values } = await migrate({ flink: '1.20', classes: oldClasses });
    expect(await effects()).toEqual([]);
    expect(await values()).toEqual(written);
  });

  test('without the old classes that is a doubt', async () => {
    const { effects } = await migrate({ flink: '1.20', classes: oldClasses, old: null });
    expect([...new Set((await effects()).map(({ kind }) => kind))]).toEqual(['doubt']);
  });

  test("a list's element that gains a field needs the plan", async () => {
    const classes = await edited('Reward', 'public double worth;', 'public double worth; public int stock = 4;');
    await expect((await migrate({ flink: '1.20', classes })).effects()).rejects.toThrow(
      /fields of club.Reward changed/,
    );
    const { values } = await migrate({
      flink: '1.20',
      classes,
      plan: { version: 1, classes: [{ from: 'club.Reward' }] },
    });
    expect((await values())['member ann'].rewards).toEqual([
      { title: 'mug', worth: 12.5, expires: '2025-01-31', stock: 4 },
      null,
    ]);
  });

  test('constants are mapped, and a conversion that loses digits stops at its value', async () => {
    const renamed = { version: 1, classes: [{ from: 'club.Wallet$Status', constants: { OPEN: 'ACTIVE' } }] };
    const { values } = await migrate({
      flink: '1.20',
      classes: await edited('Wallet', 'OPEN, FROZEN', 'FROZEN, ACTIVE'),
      plan: renamed,
    });
    expect(await values()).toEqual({ ...written, 'wallet ann': { ...written['wallet ann'], status: 'ACTIVE' } });

    const plan = { version: 1, classes: [{ from: 'club.Wallet', fields: [{ field: 'balance', convert: true }] }] };
    const { effects } = await migrate({
      flink: '1.20',
      classes: await edited('Wallet', 'double balance', 'long balance'),
      plan,
    });
    await expect(effects()).rejects.toThrow(/balance.*not a whole number/);
  });
});

describe("into Flink's own serializers", () => {
  const write = (target, root) => {
    const setup = new KryoSetup(5, sample(2, 'null').snapshot.settings, zoo);
    return bytesOf((out) => new NativeWriter(target, setup, { newDecoding: {} }).write(out, root, 0));
  };

  test('a negative scale is kept', () => {
    const thousand = scalarNode('java.math.BigDecimal', '1000', { unscaled: 1n, scale: -3 });
    expect(toHex(write(BIG_DECIMAL, thousand))).toBe('0000000501fffffffd');
  });

  test('a cycle is refused', () => {
    const { snapshot, bytes } = sample(2, 'cycle');
    const link = (next) =>
      new PojoSnapshot('kryo.Zoo$Link', [
        { name: 'name', declaringClass: 'kryo.Zoo$Link', snapshot: STRING },
        { name: 'next', declaringClass: 'kryo.Zoo$Link', snapshot: next },
      ]);
    const { root } = graphReader(snapshot, 5, zoo)(readerOf(bytes));
    expect(() => write(link(link(link(STRING))), root)).toThrow(/holds itself/);
  });
});
