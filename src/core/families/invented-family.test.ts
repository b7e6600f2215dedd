import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkOpened } from '../../../e2e/support/check.ts';
import { example } from '../../../e2e/support/custom.ts';
import { openFiles } from '../../../e2e/support/families.ts';
import { dump, fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { targetJob } from '../../../e2e/support/migration.ts';
import { loadPlugins } from '../../cli/classes.ts';
import { checkAcceptedNames } from '../check/accepted-names.ts';
import { draftSources } from '../editor/sources.ts';
import { unwatched } from '../io/progress.ts';
import { memorySink } from '../io/sink.ts';
import type { ByteWriter } from '../io/writer.ts';
import { exportSavepoint } from '../migrate/export.ts';
import { type TypeSerializer, type TypeSerializerSnapshot, VARIABLE_LENGTH } from '../model/snapshot.ts';
import { type Evolution, type Family, FamilyRegistry } from './evolution/family.ts';
import { FAMILIES } from './families.ts';

// A family that nothing outside this file knows. It reads the tracks that real Flink wrote, which are heights in a unit.
// The file Track.unit names the new job's unit, and only an export can change it.
const CLASS_NAME = 'com.example.geo.TrackSerializer$Snapshot';
const METRES = 'metres above sea level';
const PER_METRE = { [METRES]: 1, decimetres: 10 };

const HEIGHTS: TypeSerializer = {
  length: VARIABLE_LENGTH,
  read: (input) => ({ heights: Array.from({ length: input.u8() }, () => input.i16()) }),
  skip: (input) => void input.skip(input.u8() * 2),
  write(out, { heights }) {
    out.u8(heights.length);
    for (const height of heights) out.i16(height);
  },
};

class TrackSnapshot implements TypeSerializerSnapshot {
  readonly className = CLASS_NAME;
  readonly version = 7;
  readonly children = [];

  constructor(
    readonly unit: string,
    readonly rest: Uint8Array,
  ) {}

  writeSnapshot(out: ByteWriter) {
    out.utf(this.unit);
    out.copy(this.rest);
  }

  restoreSerializer = () => HEIGHTS;
  resolveSchemaCompatibility = (old) => (isTrack(old) && old.unit === this.unit ? 'as-is' : 'incompatible');
  describe = () => ({ type: 'Track', family: 'custom' as const });
}

const isTrack = (snapshot) => snapshot instanceof TrackSnapshot;

const TRACK_EVOLUTION: Evolution = {
  schemaLanguage: {
    isFile: ({ name }) => name.endsWith('.unit'),
    parse: ([file]) => ({
      has: () => false,
      snapshotOf: () => undefined,
      governs: isTrack,
      newSnapshot: (stored: TrackSnapshot) => new TrackSnapshot(file?.text ?? stored.unit, stored.rest),
    }),
    diagnose: () => [],
    typeNames: () => [],
    newNames: () => [],
    print: (stored) =>
      stored.filter(isTrack).map(({ unit }) => ({ name: 'Track.unit', generated: unit, declares: [] })),
    doubts: () => [],
  },
  compare: {
    owns: isTrack,
    whyRefused: (old, next) =>
      isTrack(old) && isTrack(next) ? `Its heights are in ${old.unit}, not in ${next.unit}.` : undefined,
  },
  transcode: [
    {
      applies: (old, next) => isTrack(old) && isTrack(next) && old.unit !== next.unit,
      compile(old: TrackSnapshot, next: TrackSnapshot, context) {
        const converted = context.note('value-converted', `Heights become ${next.unit}`);
        const factor = PER_METRE[next.unit] / PER_METRE[old.unit];
        return (input, out) => {
          HEIGHTS.write(out, { heights: HEIGHTS.read(input).heights.map((height) => height * factor) });
          converted.count++;
        };
      },
    },
  ],
};

const TRACK_FAMILY: Family = {
  snapshots: [
    { className: CLASS_NAME, readSnapshot: (input) => new TrackSnapshot(input.utf(), input.take(19).slice()) },
  ],
  evolution: async () => TRACK_EVOLUTION,
};

// The savepoint's other custom serializers are read by the example plugin.
const others = (await loadPlugins([example('geo.mjs')])).filter(({ className }) => className !== CLASS_NAME);
const registry = new FamilyRegistry([...FAMILIES, TRACK_FAMILY], others);
const savepoint = await openFolder(fixture('custom/savepoint'), { registry });
const plan = { version: 1 as const, sources: [{ name: 'Track.unit', text: 'decimetres' }] };

const heightsByKey = (lines: readonly string[]) =>
  Object.fromEntries(
    lines
      .map((line) => JSON.parse(line))
      .filter(({ state }) => state === 'track')
      .map(({ key, value }) => [key, value.heights]),
  );
const held = heightsByKey(readFileSync(fixture('custom/custom-expected.jsonl'), 'utf8').trim().split('\n'));
const trackIn = (report) => report.states.find(({ state }) => state === 'track');

test('a family that is handed in reads its values', async () => {
  expect(held['van-0']).toEqual([1945, 283]);
  expect(heightsByKey((await dump(savepoint)).lines)).toEqual(held);
});

test('its schema is offered for editing', async () => {
  const { files, diagnostics } = await draftSources(savepoint, plan, () => false);
  expect(files).toContainEqual({ name: 'Track.unit', generated: METRES, declares: [] });
  expect(diagnostics).toEqual([]);
});

test('it gives its new snapshot, and words what Flink makes of it', async () => {
  expect(trackIn(await checkOpened(savepoint))).toMatchObject({ verdict: 'as-is', restores: true });
  const changed = trackIn(await checkOpened(savepoint, { plan }));
  expect(changed).toMatchObject({ verdict: 'incompatible', restores: false });
  expect(JSON.stringify(changed)).toContain(`Its heights are in ${METRES}, not in decimetres.`);
});

test('an export has its values transcoded, and restores', async () => {
  const sink = memorySink();
  await exportSavepoint(savepoint, await targetJob(savepoint, plan), sink, unwatched, checkAcceptedNames);
  const result = await openFiles(await sink.written(), { registry });
  const tenfold = Object.entries(held).map(([key, heights]) => [key, heights.map((height) => height * 10)]);
  expect(heightsByKey((await dump(result)).lines)).toEqual(Object.fromEntries(tenfold));
  expect(trackIn(await checkOpened(result, { plan }))).toMatchObject({ verdict: 'as-is', restores: true });
});
