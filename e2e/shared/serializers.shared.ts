import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readEnvelope, writeEnvelope } from '../../src/core/families/shared/envelope.ts';
import { ByteReader } from '../../src/core/io/reader.ts';
import { toHex } from '../../src/core/io/text.ts';
import { bytesOf } from '../../src/core/io/writer.ts';
import { restoreSerializer } from '../../src/core/model/snapshot.ts';
import { rawReason } from '../../src/core/model/value.ts';
import { readBounded } from '../../src/core/savepoint/entry-codec.ts';
import { builtInRegistry } from '../support/families.ts';
import { shared } from '../support/fixtures.ts';
import { asJson, flinkMajor, manifest } from '../support/public-corpus.ts';

/** Values that only a user's code can decode. The list can only shrink: one that decodes fails its test. */
const NEEDS_USER_CODE: [name: string, reason: RegExp][] = [
  ['copyable-value-serializer-2.0', /is a CopyableValue: only its own code/],
  ['value-serializer-2.0', /is a Value: only its own code/],
  ['writeable-serializer-2.0', /is a Writable: only its own code/],
  ...[
    'kryo-custom-type-serializer-changed-registration-order',
    'kryo-type-serializer-changed-registration-order',
    'kryo-type-serializer-empty-config',
    'kryo-type-serializer-unrelated-config-after-restore',
  ].flatMap((name) =>
    ['1.20', '2.0'].map((flink): [string, RegExp] => [`${name}-${flink}`, /KryoPojosForMigrationTests\$Dog/]),
  ),
];

/** The manifest's `parts` have no fixed form. Where ours is another, this turns it into theirs. */
const TO_PARTS: [name: RegExp, convert: (value: any) => unknown][] = [
  [/^context-state/, ({ transactionalIds: set }) => ({ transactionalIds: set.toSorted() })],
  [/^scala-option/, (option) => option ?? 'None'],
  [/^scala-try/, ({ failure }) => ({ failure: failure.detailMessage })],
  [/^void-namespace/, (namespace) => namespace ?? 'VoidNamespace'],
  [
    /^two-phase-commit/,
    ({ pending, pendingCommit, context }) => ({
      pending: Object.values(pending),
      pendingCommit: pendingCommit.map(Object.values),
      context,
    }),
  ],
];

/** JSON does not tell the Java classes of these values, so they cannot be written. */
const READ_ONLY = /^(java-serializer|scala-try)/;

const items = manifest.serializers.map((item: any) => ({ ...item, name: item.path.split('/')[1] }));

test('every name in the list is in the corpus', () => {
  expect(items.map(({ name }) => name)).toEqual(expect.arrayContaining(NEEDS_USER_CODE.map(([name]) => name)));
});

describe.each(items)('$name', ({ name, path, flink, snapshotClass, asserted, observed }) => {
  const open = (file: string) =>
    new ByteReader(readFileSync(shared(`corpus/public/${path}/${file}`)), { file, offset: 0 });
  const readSnapshot = (input = open('serializer-snapshot')) => readEnvelope(input, builtInRegistry());

  test('the snapshot parses to its end, is written back the same, and restores itself', () => {
    const input = open('serializer-snapshot');
    const snapshot = readSnapshot(input);
    expect(input.remaining).toBe(0);
    expect(snapshot.className).toBe(snapshotClass);
    expect(toHex(bytesOf((out) => writeEnvelope(out, snapshot)))).toBe(toHex(input.bytes));
    if (asserted?.change === 'none') expect(snapshot.resolveSchemaCompatibility(readSnapshot())).toBe(asserted.verdict);
  });

  const excuse = NEEDS_USER_CODE.find(([listed]) => listed === name)?.[1];
  test(excuse ? 'the value needs user code' : 'the value decodes to its end and is the asserted one', () => {
    const serializer = restoreSerializer(readSnapshot(), { flinkMajor: flinkMajor(flink) });
    const input = open('test-data');
    const value = readBounded(serializer, input, 0, input.bytes.length);
    if (excuse) return expect(rawReason(value)).toMatch(excuse);

    expect(rawReason(value)).toBeUndefined();
    const facts = asserted ?? observed;
    const convert = TO_PARTS.find(([pattern]) => pattern.test(name))?.[1] ?? ((same) => same);
    expect(convert(asJson(value))).toEqual('value' in facts ? facts.value : facts.parts);

    const skipped = open('test-data');
    serializer.skip(skipped);
    expect(skipped.remaining).toBe(0);
    if (READ_ONLY.test(name)) return;
    expect(toHex(bytesOf((out) => serializer.write(out, value)))).toBe(toHex(input.bytes));
  });
});
