import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readClassFiles } from '../../src/cli/classes.ts';
import { unwatched } from '../../src/core/io/progress.ts';
import { ScanCache } from '../../src/core/check/scan-cache.ts';
import { gatherStats } from '../../src/core/check/scan.ts';
import { storedClasses } from '../../src/core/job/stored-classes.ts';
import { parsePlan } from '../../src/core/plan/text.ts';
import { printSource } from '../../src/core/java/print-source.ts';
import { evolutions } from '../support/families.ts';
import { flinkClasspath } from '../flink/support/java.ts';
import { checkFolder, oldDecoding } from '../support/check.ts';
import { openFolder, shared } from '../support/fixtures.ts';

const cases = readdirSync(shared('corpus/evolution'))
  .map((name) => ({ name, folder: shared(`corpus/evolution/${name}`) }))
  .filter(({ folder }) => existsSync(`${folder}/case.json`))
  .map((one) => ({ ...JSON.parse(readFileSync(`${one.folder}/case.json`, 'utf8')), ...one }));

function settingsOf({ folder, operator, job }, run) {
  const states = job.new.states.map(({ name, ttl }) => ({ operator: operator.id, state: name, ttl: Boolean(ttl) }));
  const declared = states.filter(({ state }) => job.old.states.some(({ name }) => name === state));
  return {
    classes: `${folder}/new`,
    flink: run.restoredBy,
    backend: run.backend,
    plan: { version: 1, states: declared } as const,
  };
}

describe.each(cases)('$name', (one) => {
  const { folder, operator, runs } = one;

  test('fails where, when and as Flink does, given the old classes', async () => {
    for (const run of runs) {
      const label = `${run.writtenBy} to ${run.restoredBy} on ${run.backend}`;
      const report = await checkFolder(`${folder}/savepoint-${run.writtenBy}`, {
        ...settingsOf(one, run),
        oldClasses: `${folder}/old`,
      });
      const states = report.states.filter((state) => state.operator === operator.id);
      const warned = states.some(({ warnings }) => warnings.length > 0);
      expect.soft(report.restores, label).toBe(run.restores && (!run.misreads || (warned && !run.kryo)));
      if (run.verdict !== 'exception')
        expect
          .soft(Object.fromEntries(states.map(({ state, verdict }) => [state, verdict])), label)
          .toMatchObject(run.states);
      if (run.restores) continue;
      const failures = states.map(({ outcomes }) => outcomes[run.backend]).filter(({ restores }) => restores === false);
      const first = ['restore', 'declare', 'access'].flatMap((moment) =>
        failures.filter(({ failsAt }) => failsAt === moment),
      )[0];
      expect.soft(first?.failsAt, label).toBe(run.failsAt);
      const thrown = /\w+(Exception|Error)/.exec(run.message)![0];
      if (first?.exception) expect.soft(first.exception, label).toContain(thrown);
    }
  });

  test.runIf(existsSync(`${folder}/plan.json`))('restores with its plan', async () => {
    const plan = parsePlan(readFileSync(`${folder}/plan.json`, 'utf8'), 'plan.json');
    for (const run of runs.filter(({ backend }) => backend === 'heap')) {
      const report = await checkFolder(`${folder}/savepoint-${run.writtenBy}`, {
        ...settingsOf(one, run),
        plan,
        exported: true,
      });
      expect.soft(report.export).toMatchObject({ restores: true, blockers: [], doubts: [] });
    }
  });
});

// One JVM compiles and packs every case. A line of its input is a jar, a class path and sources.
const PACK = `import java.util.*; import java.util.spi.ToolProvider;
class Pack { public static void main(String[] ignored) throws Exception {
  for (String line : new String(System.in.readAllBytes()).split("\\n")) {
    List<String> parts = List.of(line.split("\\t"));
    List<String> args = new ArrayList<>(List.of("-proc:none", "-d", parts.get(0) + ".d", "-cp"));
    args.addAll(parts.subList(1, parts.size()));
    if (ToolProvider.findFirst("javac").get().run(System.out, System.err, args.toArray(new String[0])) != 0) System.exit(1);
    ToolProvider.findFirst("jar").get().run(System.out, System.err, "cf", parts.get(0), "-C", parts.get(0) + ".d", ".");
  }
} }`;

test('a jar that javac compiled gets the same report as its sources', async () => {
  const out = mkdtempSync(join(tmpdir(), 'jars-'));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const flink = await flinkClasspath('2.2');
  const input = cases.map(({ name, folder }) => {
    const sources = readClassFiles([`${folder}/new`]).map((file) => file.name);
    const needsFlink = sources.some((file) => readFileSync(file, 'utf8').includes('org.apache.flink'));
    return [join(out, `${name}.jar`), needsFlink ? flink : out, ...sources].join('\t');
  });
  writeFileSync(join(out, 'Pack.java'), PACK);
  execFileSync('java', ['-XX:TieredStopAtLevel=1', join(out, 'Pack.java')], { input: input.join('\n') });
  const withoutLines = (report) =>
    JSON.parse(JSON.stringify(report, (key, value) => (key === 'source' ? undefined : value)));
  for (const one of cases) {
    for (const run of one.runs.filter(({ backend }) => backend === 'heap')) {
      const savepoint = `${one.folder}/savepoint-${run.writtenBy}`;
      const settings = { ...settingsOf(one, run), backend: undefined };
      const fromJar = await checkFolder(savepoint, { ...settings, classes: join(out, `${one.name}.jar`) });
      expect.soft(withoutLines(fromJar), one.name).toEqual(withoutLines(await checkFolder(savepoint, settings)));
    }
  }
});

test('no savepoint fails with the classes that wrote it, or with source generated from it', async () => {
  for (const name of readdirSync(shared('corpus/savepoints'))) {
    const [folder, classes] = ['savepoint', 'classes'].map((part) => shared(`corpus/savepoints/${name}/${part}`)) as [
      string,
      string,
    ];
    if (!existsSync(`${folder}/_metadata`) || !existsSync(classes)) continue;
    const flink = /^(1\.(1[89]|20)|2\.\d)/.exec(name)?.[0];
    const [savepoint, scans] = [await openFolder(folder, { decoding: await oldDecoding(classes) }), new ScanCache()];
    await gatherStats(savepoint, scans, unwatched);
    const sources = printSource(storedClasses(savepoint, evolutions, scans.holdsNull));
    for (const settings of [{ classes }, { plan: { version: 1, sources } as const }]) {
      const report = await checkFolder(folder, { ...settings, oldClasses: classes, flink });
      const problems = [report, ...report.states].flatMap((part) => part.problems);
      const failures = problems.filter(
        ({ severity, code }) => severity === 'failure' && !['layout', 'defect'].includes(code),
      );
      expect.soft(failures, name).toEqual([]);
    }
  }
});

test('source generated from the stored snapshots changes no type', async () => {
  const folders = cases.flatMap(({ folder }) => ['1.20.1', '2.2.0'].map((version) => `${folder}/savepoint-${version}`));
  for (const folder of folders.filter((one) => existsSync(one))) {
    const sources = printSource(storedClasses(await openFolder(folder), evolutions));
    const { states } = await checkFolder(folder, { plan: { version: 1, sources } });
    expect
      .soft(
        states.flatMap(({ fields }) => fields.filter(({ change }) => change !== 'unchanged')),
        folder,
      )
      .toEqual([]);
  }
});

test('an export of what ForSt wrote is in doubt until another backend is chosen', async () => {
  const answer = async (name, backend?) =>
    (await checkFolder(shared(`corpus/savepoints/${name}/savepoint`), { exported: true, backend })).restores;
  expect(await answer('2.2-forst')).toBe(null);
  expect(await answer('2.2-forst', 'rocksdb')).toBe(true);
  expect(await answer('2.2-incremental-zstd')).toBe(true);
});
