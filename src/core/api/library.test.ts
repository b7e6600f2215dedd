import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { example } from '../../../e2e/support/custom.ts';
import { fixture } from '../../../e2e/support/fixtures.ts';
import {
  type ByteSource,
  fileFrom,
  memorySink,
  type OpenedSavepoint,
  open,
  type Plugin,
  type Verdict,
} from './index.ts';

const files = [fileFrom('_metadata', new Blob([readFileSync(fixture('custom/savepoint/_metadata'))]))];
const [geo, geoNext]: Plugin[] = await Promise.all(
  ['geo.mjs', 'geo-next.mjs'].map(async (name) => (await import(example(name))).default),
);

async function valueOf(savepoint: OpenedSavepoint, state: string, wanted: string) {
  for await (const { key, value } of savepoint.entries({ state })) if (key === wanted) return value;
  throw new Error(`${state} has no ${wanted}`);
}

async function exported(plugins: Plugin[], from: readonly ByteSource[] = files) {
  const sink = memorySink();
  await (await open(from, { plugins })).export(sink);
  return sink.written();
}

const verdictOf = async (plugins: Plugin[], name: string, from: readonly ByteSource[] = files) =>
  (await (await open(from, { plugins })).check()).states.find(({ state }) => state === name)!.verdict;

test('an export made without help still holds the custom values', async () => {
  expect(await valueOf(await open(files), 'track', 'van-6')).toMatchObject({ '@raw': 'AghAAtM=' });
  expect(await valueOf(await open(await exported([]), { plugins: [geo!] }), 'track', 'van-6')).toEqual({
    heights: [2112, 723],
  });
});

test('a new snapshot accepts an older class and migrates from it', async () => {
  const plugins = [geo!, geoNext!];
  expect(await verdictOf(plugins, 'position')).toBe('after-migration');
  const result = await exported(plugins);
  expect(await valueOf(await open(result, { plugins: [geoNext!] }), 'position', 'van-11')).toEqual({
    latitude: 36.422,
    longitude: -4.954,
  });
  expect(await verdictOf(plugins, 'position', result)).toBe('as-is');
});

/** Version 1 stores milliseconds and has no outer data; version 2 stores its unit. */
const stamped =
  (verdict: Verdict): Plugin =>
  ({ compositeSnapshot }) => [
    compositeSnapshot<bigint, { time: bigint; item: any }>({
      className: 'com.example.geo.StampedSerializer$Snapshot',
      nested: ['item'],
      outer: {
        version: 2,
        read: (input, version) => (version === 1 ? 1n : input.i64()),
        write: (out, unit) => out.i64(unit),
        next: () => 1000n,
        resolve: (next, stored) => (next === stored ? 'as-is' : verdict),
      },
      serializer: ([items], unit) => ({
        read: (input) => ({ time: input.i64() * unit, item: items!.read(input) }),
        write(out, { time, item }) {
          out.i64(time / unit);
          items!.write(out, item);
        },
      }),
    }),
  ];

test('a composite decides on its own outer data', async () => {
  expect(await verdictOf([stamped('incompatible')], 'messages')).toBe('incompatible');
  await expect(exported([stamped('incompatible')])).rejects.toThrow(/its verdict is incompatible/);
  const plugins = [stamped('after-migration')];
  expect(await verdictOf(plugins, 'messages')).toBe('after-migration');
  const result = await exported(plugins);
  expect(await verdictOf(plugins, 'messages', result)).toBe('as-is');
  expect(await valueOf(await open(result, { plugins }), 'messages', 'van-10')).toContainEqual({
    time: 1700000010000n,
    item: 'left',
  });
});

test('a loss is named by check, and stops an export until it is accepted', async () => {
  const file = (path: string) =>
    fileFrom(path.split('/').at(-1)!, new Blob([readFileSync(fixture(`evolution/int-to-long/${path}`))]));
  const [savepoint, classes] = [await open([file('savepoint-2.2.0/_metadata')]), [file('renamed/Dog.java')]];
  const name = 'field-renamed:com.acme.Dog.age';
  expect(await savepoint.check({ classes })).toMatchObject({ restores: true, losses: [{ name, accepted: false }] });
  await expect(savepoint.check({ classes, acceptLoss: ['age'] })).rejects.toThrow(name);
  await expect(savepoint.export(memorySink(), { classes })).rejects.toThrow(name);
  expect(await savepoint.export(memorySink(), { classes, acceptLoss: [name] })).toMatchObject({ entries: 4 });
});
