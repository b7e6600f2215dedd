import { readFileSync } from 'node:fs';
import { describe as group, expect, test } from 'vitest';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { readClassFiles } from '../../cli/classes.ts';
import { savepointFiles } from '../../cli/node-files.ts';
import { snapshotId } from '../families/evolution/evidence.ts';
import { unwatched } from '../io/progress.ts';
import { memorySink } from '../io/sink.ts';
import { memorySource } from '../io/source.ts';
import { checksumOf } from '../job/description/format.ts';
import { storedIndex } from '../job/stored-index.ts';
import { Check, outcomeOf } from './check.ts';
import { describe, openJob } from './describe.ts';
import { open } from './library.ts';
import { openAsGiven } from './open.ts';
import { upgradeOf } from './target-job.ts';

const jars = Object.fromEntries(
  ['old', 'new'].map((name) => [name, readClassFiles([fixture(`releases/${name}.jar`)])]),
);
const launchOf = (args: string, settings = {}) => ({ args: args.split(' '), settings });
const fileOf = (text: string) => memorySource('job.json', new TextEncoder().encode(text));
const jobOf = (release: string, args: string, settings?) =>
  openJob(jars[release][0], { launch: launchOf(args, settings) });
const textOf = async (release: string, args: string) => (await describe(await jobOf(release, args))).text;
const VERSION_1 = readFileSync(fixture('releases/version-1.json'), 'utf8');

async function answer(savepoint, given) {
  const report = await new Check(await upgradeOf(savepoint, given), undefined, unwatched).whole();
  const findings = [report, ...report.states].flatMap(({ problems, warnings }) => [...problems, ...warnings]);
  return [outcomeOf(report), ...new Set(findings.map(({ code }) => code))].join(' ');
}

const release = (name: string, args: string) => ({ classFiles: jars[name], launch: launchOf(args) });

group('the format', () => {
  test('a file of version 1 opens whole, and its job still fits it', async () => {
    const job = await openJob(fileOf(VERSION_1));
    expect((await describe(job)).text).toBe(VERSION_1);
    expect(await answer(job, release('old', 'all'))).toBe('restores');
    expect(await answer(job, release('new', 'rehashed'))).toContain('key-moved');
  });

  test('has no line of code and no path, and does not depend on the order of statements', async () => {
    expect(VERSION_1).not.toMatch(/"line"|\.java"|\.jar/);
    expect(JSON.parse(VERSION_1)).toMatchObject({
      version: 1,
      flink: '1.20',
      operators: [{ uid: 'numbers' }, { uid: 'visits', states: [] }, { uid: 'keeper', inputs: ['visits'] }],
    });
    const names = JSON.parse(VERSION_1).operators[2].states.map(({ name }) => name);
    expect(names).toEqual(names.toSorted());
  });

  test('a new field is a new line', async () => {
    const [before, after] = await Promise.all(
      ['old', 'new'].map(async (name) => (await textOf(name, 'added')).split('\n')),
    );
    const added = after.filter((line) => !before.includes(line) && !/"(snapshot|checksum)"/.test(line));
    expect(added.map((line) => line.trim())).toEqual(['"born: long",', '"born": "long",']);
  });

  test.each([
    'savepoints/1.20-shop-inline/savepoint',
    'savepoints/2.2-shop-rocksdb-compressed/savepoint',
    'evolution/scala-add-field/savepoint',
    'evolution/subclass-from-heap-add-field/savepoint-1.20.1',
  ])('keeps every snapshot of %s', async (path) => {
    const savepoint = await openFolder(fixture(path));
    const { text, unknown } = await describe(savepoint);
    const described = await openJob(fileOf(text));
    const snapshots = (one) => storedIndex(one).snapshots.map(snapshotId).sort();
    const operators = (one) => one.operators.map(({ id, maxParallelism }) => `${id} ${maxParallelism}`).sort();
    expect(unknown).toEqual([]);
    expect(snapshots(described)).toEqual(snapshots(savepoint));
    expect(operators(described)).toEqual(operators(savepoint));
    expect(await answer(described, {})).toBe('restores');
  });

  test("the cluster's parallelism is no unknown part, and a state's name from the environment is", async () => {
    expect((await describe(await jobOf('old', 'plain'))).unknown).toEqual([]);
    expect((await describe(await jobOf('old', 'unknown'))).unknown).toEqual([expect.stringContaining('keeper')]);
  });

  test('a formatter may change it', async () => {
    const reversed = Object.fromEntries(Object.entries(JSON.parse(VERSION_1)).reverse());
    const text = `\uFEFF${JSON.stringify(reversed, null, '\t').replaceAll('\n', '\r\n')}`;
    expect((await describe(await openJob(fileOf(text)))).text).toBe(VERSION_1);
  });

  const resealed = (change) => {
    const json = { ...JSON.parse(VERSION_1), ...change };
    return JSON.stringify({ ...json, checksum: checksumOf(json) });
  };

  test.each([
    ['edited', VERSION_1.replace('"count"', '"total"'), /^job.json was edited/],
    ['cut', VERSION_1.slice(0, 900), /^job.json is not valid JSON/],
    ['empty', '', /^job.json is empty/],
    ['newer', VERSION_1.replace('"version": 1', '"version": 2'), /^job.json is a description of version 2/],
    ['a plan', '{"version": 1, "operators": []}', /^job.json is JSON, but not a description/],
    ['without its types', resealed({ types: {} }), /^job.json is damaged/],
    ['without its operators', resealed({ operators: undefined }), /^job.json is damaged at operators/],
  ])('a file that is %s is refused', async (_, text, message) => {
    await expect(openJob(fileOf(text))).rejects.toThrow(message);
  });

  test('what needs data refuses it', async () => {
    const job = await open([fileOf(VERSION_1)]);
    await expect(job.export(memorySink())).rejects.toThrow(/^job.json .* holds no data/);
    await expect(job.entries()[Symbol.asyncIterator]().next()).rejects.toThrow(/^job.json .* holds no data/);
  });
});

group('with no savepoint', () => {
  test.each([
    ['all lazy map filter', 'all lazy map filter', 'restores'],
    ['plain', 'renamed', 'loses no-partner'],
    ['lazy', 'plain', 'loses no-partner'],
    ['plain', 'other-uid', 'fails no-partner'],
    ['filter', 'plain', 'restores'],
    ['plain', 'by-vet', 'loses key-selector-changed'],
    ['arguments', 'arguments longs', 'fails kryo-elements-changed'],
    ['unknown', 'unknown', 'unknown old-job-unknown'],
    ['parallelism=2', 'max=128', 'restores'],
    ['parallelism=2', 'max=256', 'fails max-parallelism'],
    ['parallelism=2', 'parallelism=129', 'fails parallelism'],
    ['parallelism=100', 'parallelism=256', 'restores'],
    ['max=24', 'parallelism=24', 'restores'],
    ['max=24', 'parallelism=25', 'fails parallelism'],
    // The cluster's default, which is not given, decided the stored max parallelism.
    ['plain', 'parallelism=128', 'restores'],
    ['plain', 'parallelism=129', 'unknown old-job-unknown'],
    ['plain', 'max=128', 'unknown old-job-unknown'],
    ['plain', 'max=720', 'fails max-parallelism'],
  ])('the job "%s" becomes "%s": %s', async (before, after, expected) => {
    expect(await answer(await jobOf('old', before), release('old', after))).toBe(expected);
  });

  const CLASS_CHANGES = [
    ['added', 'restores'],
    ['kryo-same', 'restores'],
    ['rewritten', 'restores'],
    ['rehashed', 'fails key-moved'],
    ['kryo', 'fails kryo-added'],
    ['kryo-within', 'fails kryo-added'],
    ['field-arguments', 'unknown kryo-elements-changed'],
    ['unboxed', 'unknown needs-data'],
    ['subclass', 'unknown needs-data'],
    ['kryo-subclass', 'unknown needs-data'],
    ['kryo-object', 'unknown needs-data'],
    ['record', 'unknown needs-data'],
  ];

  test.each(CLASS_CHANGES)('the classes of "%s" change: %s', async (args, expected) => {
    expect(await answer(await jobOf('old', args), release('new', args))).toBe(expected);
  });

  test.each(CLASS_CHANGES)('the same for "%s" between two descriptions', async (args, expected) => {
    expect(await answer(await jobOf('old', args), { newSavepoint: await jobOf('new', args) })).toBe(expected);
  });

  test('a rollback is judged the other way round', async () => {
    expect(await answer(await jobOf('new', 'unboxed record'), release('old', 'unboxed record'))).toBe('restores');
    expect(await answer(await jobOf('new', 'kryo'), release('old', 'kryo'))).toBe('fails kryo-removed');
  });

  test('another key can be accepted', async () => {
    const given = { ...release('old', 'by-vet'), acceptLoss: ['key-selector-changed:keeper'] };
    expect(await answer(await jobOf('old', 'plain'), given)).toBe('restores key-selector-changed');
  });

  test("the next major version may misread Kryo's bytes", async () => {
    const given = { ...release('old', 'kryo-same'), flink: '2.2' };
    expect(await answer(await jobOf('old', 'kryo-same'), given)).toMatch(/^unknown .*kryo-version/);
  });

  test('a savepoint that is described without its classes fits them', async () => {
    const savepoint = await openFolder(fixture('evolution/int-to-long/savepoint-1.20.1'));
    const classFiles = readClassFiles([fixture('evolution/int-to-long/old')]);
    expect(await answer(await openJob(fileOf((await describe(savepoint)).text)), { classFiles })).toBe('restores');
  });

  test('beside a real savepoint, the old jar shows that a selector reads another field', async () => {
    const folder = fixture('../../public/samples/new-release');
    const classFiles = readClassFiles([`${folder}/old`]);
    const savepoint = await openAsGiven(await savepointFiles(`${folder}/savepoint`), { oldClasses: classFiles });
    const { declaration } = (await upgradeOf(savepoint, { classFiles })).job;
    const operators = declaration.operators.map((one) => ({
      ...one,
      key: one.key && { ...one.key, selectors: [{ known: true, value: 'record.other' }] },
    }));
    expect(await answer(savepoint, { classFiles })).toBe('restores');
    expect(await answer(savepoint, { classFiles, declaration: { ...declaration, operators } })).toBe(
      'loses key-selector-changed',
    );
  });

  // Real Flink fails on a stored null in the first, and on a stored subclass in the second.
  test.each(['integer-to-int-stored-null', 'subclass-from-heap-add-field'])(
    'a described savepoint of %s does not pass, with or without its classes',
    async (name) => {
      const [oldClasses, classes] = ['old', 'new'].map((one) => readClassFiles([fixture(`evolution/${name}/${one}`)]));
      const files = await savepointFiles(fixture(`evolution/${name}/savepoint-1.20.1`));
      for (const options of [{}, { oldClasses }]) {
        const described = await open([fileOf((await (await open(files, options)).describe()).text)]);
        expect((await described.check({ classes })).restores).toBeNull();
      }
    },
  );
});
