import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { ExplorerError } from '../../../src/core/io/errors.ts';
import { unwatched } from '../../../src/core/io/progress.ts';
import { checkFully } from '../../../src/core/check/with-export.ts';
import { planMigration } from '../../../src/core/migrate/planning.ts';
import { makeTargetJob } from '../../../src/core/job/target-job.ts';
import { parseFlinkVersion } from '../../../src/core/model/flink-version.ts';
import { snapshotBytes } from '../../../src/core/families/shared/envelope.ts';
import { PojoSnapshot } from '../../../src/core/families/pojo/snapshot.ts';
import { walkSnapshots } from '../../../src/core/model/snapshot.ts';
import { classesAt } from '../../support/classes.ts';
import { ALL_VERSIONS, compileClasses, FLINK_VERSIONS, runJava, scratch, writeSources } from '../support/index.ts';
import { generatePairs } from './differential/pairs.ts';
import { readSnapshot, savepointOf, storedIn } from './differential/stored.ts';

const allPairs = generatePairs(Number(process.env.PAIRS ?? 530), Number(process.env.SEED ?? 20));

let sources: string[];
let compiled: string[];

beforeAll(async () => {
  sources = (['before', 'after'] as const).map((side) =>
    writeSources(Object.assign({}, ...allPairs.map((pair) => pair[side]))),
  );
  compiled = await Promise.all(sources.map((folder) => compileClasses(ALL_VERSIONS[0]!, folder)));
});

/** As a new job makes it, before it has met any subclass. */
function fresh(snapshot) {
  const inner = snapshot.withChildren?.(snapshot.children.map((child) => fresh(child.snapshot))) ?? snapshot;
  return inner instanceof PojoSnapshot ? new PojoSnapshot(inner.userClass, inner.fields, inner.registered) : inner;
}

const outline = (snapshot) =>
  [...walkSnapshots(snapshot)].map((one) => `${one.describe().family} ${one.describe().type}`);

const isRefused = ({ verdict }) => verdict === 'incompatible' || verdict === 'exception';

function mapObjects(shown, change) {
  if (Array.isArray(shown)) return shown.map((item) => mapObjects(item, change));
  if (typeof shown !== 'object' || shown === null) return shown;
  return change(Object.fromEntries(Object.entries(shown).map(([name, value]) => [name, mapObjects(value, change)])));
}

/** Every SHARE-th pair goes to a version that does not run them all, and its number decides which. */
const SHARE = Number(process.env.SHARE ?? 4);

describe.each(ALL_VERSIONS)('Flink %s', (version) => {
  const turn = Number(version.replace('.', '')) % SHARE;
  const pairs = allPairs.filter((_, index) => FLINK_VERSIONS.includes(version) || index % SHARE === turn);
  const flink = parseFlinkVersion(version);
  // A share varies more than the whole does. Flink 1.18 leaves records to Kryo, which throws on meeting one.
  const floors = FLINK_VERSIONS.includes(version)
    ? { writable: 500 / 530, sameMoment: 0.85, verdicts: 5 }
    : version === '1.18'
      ? { writable: 0.7, sameMoment: 0.5, verdicts: 4 }
      : { writable: 0.9, sameMoment: 0.75, verdicts: 4 };
  let cases;

  async function ask(request: object[]) {
    const [asked, answered] = ['request.json', 'answers.json'].map((name) => join(scratch('differential'), name)) as [
      string,
      string,
    ];
    writeFileSync(asked, JSON.stringify(request));
    await runJava(version, 'differential.Main', [...compiled, asked, answered]);
    return JSON.parse(readFileSync(answered, 'utf8'));
  }

  beforeAll(async () => {
    const { answers, kryo } = await ask(pairs.map(({ name, subclass }) => ({ name, subclass })));
    cases = [];
    for (const [index, pair] of pairs.entries()) {
      if (!answers[index].stored) continue;
      // Every other pair is read from source, the rest from class files.
      const [before, classes] = await Promise.all(
        (index % 2 === 0 ? sources : compiled).map((folder) => classesAt(join(folder, pair.name))),
      );
      const savepoint = savepointOf(answers[index].stored, kryo, before!, flink);
      const jobWith = (rules = []) =>
        makeTargetJob(savepoint, { plan: { version: 1, classes: rules }, flink, classes });
      const job = await jobWith();
      const [state] = (await checkFully(savepoint, job, 'heap', unwatched)).states;
      const label = `${pair.name} (${pair.subclass}; ${pair.changes.join(', ')}) ${state!.problems.map(({ message }) => message).join(' ')}`;
      cases.push({ pair, real: answers[index], savepoint, job, jobWith, state, label });
    }
  });

  test('we derive the bytes of its snapshots', async () => {
    expect(cases.length).toBeGreaterThanOrEqual(pairs.length * floors.writable);
    let compared = 0;
    for (const { real, savepoint, job, label } of cases.filter((one) => one.real.declared)) {
      const [operator] = savepoint.operators;
      const { schema, missing } = job.newSchema(operator, operator.states[0].views[0]);
      // Only the job's own code shows what took the place of a state's class that is gone.
      if (missing.length > 0) {
        expect.soft(missing[0].cause, label).toBe('gone');
        continue;
      }
      compared++;
      expect.soft(outline(fresh(schema.value)), label).toEqual(outline(readSnapshot(real.declared)));
      expect
        .soft(Buffer.from(snapshotBytes(fresh(schema.value))).toString('base64') === real.declared, label)
        .toBe(true);
    }
    expect(compared).toBeGreaterThan(0.9 * cases.length);
  });

  test('we give its verdicts, and know when it fails', () => {
    for (const { real, state, label } of cases) {
      const { restores, failsAt, exception } = state.outcomes.heap;
      const about = `${label} / Flink: ${real.exception}`;
      if (state.verdict !== 'unknown')
        expect.soft(state.verdict, about).toBe(real.verdict === 'exception' ? 'incompatible' : real.verdict);
      if (restores === null) continue;
      // Without an exception we predict a failure or wrong values, and Flink cannot tell us of those.
      if (isRefused(real)) expect.soft(restores, about).toBe(false);
      else if (restores || exception !== undefined) expect.soft(failsAt, about).toBe(real.failsAt);
      else if (!real.failsAt) expect.soft(real.read, about).not.toEqual(real.written);
    }
    expect(cases.filter(({ state }) => state.restores === null).length).toBeLessThan(0.04 * cases.length);
    // Where Flink would refuse a type, reading its values can throw first, in more ways than we follow.
    const refused = cases.filter(({ real }) => isRefused(real));
    expect(refused.filter(({ real, state }) => state.outcomes.heap.failsAt === real.failsAt).length).toBeGreaterThan(
      floors.sameMoment * refused.length,
    );
    expect(new Set(cases.map(({ real }) => real.verdict)).size).toBeGreaterThanOrEqual(floors.verdicts);
  });

  test('it reads our migrations as it reads its own, and our rescues as the plan says', async () => {
    const exports = [];
    for (const { pair, real, savepoint, job, jobWith, state, label } of cases) {
      const isPlain = state.restores === true && state.warnings.every(({ code }) => code !== 'field-moved');
      const attempts = [
        ...(isPlain ? [{ rules: [], expected: real.read }] : []),
        ...(pair.rescue
          ? [{ rules: pair.rescue.rules, expected: mapObjects(real.written, pair.rescue.expected) }]
          : []),
      ];
      for (const { rules, expected } of attempts) {
        try {
          const { result, log } = await planMigration(savepoint, await jobWith(rules));
          const stored = log.blockers.length === 0 && (await storedIn(result));
          if (rules.length === 0) expect.soft(log.blockers, label).toEqual([]);
          if (stored && log.blockers.length === 0)
            exports.push({
              name: pair.name,
              subclass: pair.subclass,
              stored,
              expected,
              label,
              rules,
              classes: job.classes,
            });
        } catch (error) {
          // A rescue may name a class that the state does not hold, and under Kryo an export asks before it widens a number.
          if ((rules.length === 0 && state.kryo.length === 0) || !(error instanceof ExplorerError))
            expect.soft(true, `${label} ${String(error)}`).toBe(false);
        }
      }
    }
    const { answers, kryo } = await ask(exports.map(({ name, subclass, stored }) => ({ name, subclass, stored })));
    for (const [index, { expected, label, rules, stored, classes }] of exports.entries()) {
      const about = `${label} ${JSON.stringify(rules)} / Flink: ${answers[index].exception}`;
      expect.soft(answers[index].verdict, about).toMatch(/as-is|reconfigured/);
      if (answers[index].read) {
        expect.soft(answers[index].read, about).toEqual(expected);
        continue;
      }
      // Flink cannot read some classes at all, which the check of an export must see.
      const exported = savepointOf(stored, kryo, classes, flink);
      const job = await makeTargetJob(exported, { plan: { version: 1 }, flink, classes });
      expect.soft((await checkFully(exported, job, 'heap', unwatched)).restores, about).toBe(false);
    }
    expect(exports.filter(({ rules }) => rules.length === 0).length).toBeGreaterThan(0.4 * cases.length);
    expect(exports.filter(({ rules }) => rules.length > 0).length).toBeGreaterThan(0.04 * cases.length);
  });
});
