import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { builtInRegistry } from '../../../../e2e/support/families.ts';
import { inputOf, sample, SAMPLES, valuesOf } from '../../../../e2e/support/flink-values.ts';
import { ExplorerError, ValueError } from '../../io/errors.ts';
import { bytesOf } from '../../io/writer.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { readEnvelope, writeEnvelope } from '../shared/envelope.ts';
import { Tracer } from '../shared/trace.ts';

const row = (...fields) => ({ kind: '+I', fields });
const raw = (bytes: string, reason: RegExp) => ({ '@raw': bytes, '@reason': expect.stringMatching(reason) });
const [NANOS, MILLIS] = ['1969-12-31T23:59:59.123456789', '1969-12-31T23:59:59.123'];

const EXPECTED = {
  numbers: [
    { kind: '-U', fields: [true, -1, -2, -3, -(2n ** 63n), 0.1, 'NaN', '-12.50', '-12345678901234567890.5000'] },
  ],
  strings: [row('NL', '', '7 bytes', '\ufeff山田 🛒', 'Af8=', 'AAAAAAAAAAA=', null)],
  times: [row('1969-12-31', '23:59:59.123', MILLIS, NANOS, `${MILLIS}Z`, `${NANOS}Z`, 14, 90_000n)],
  nested: [
    row(
      row('Amsterdam', 1011),
      [1, null, 3],
      [['a', 'a longer one'], null, []],
      [['k', '1.5']],
      [[true, 2]],
      [null, NANOS],
    ),
  ],
  'raw and structured': [row(7n, [raw('AAAAAAAAAAg=', /within an array or a map/)], row(9))],
  '57 columns': [row(...Array.from({ length: 56 }, () => null), 1)],
  'no columns': [row()],
  array: [Array.from({ length: 33 }, () => true)],
  map: [[[1, 'one']]],
  string: ['é'],
  'short decimal': ['-0.05'],
  'long decimal': ['9999999999999999999'],
  timestamp: [NANOS],
  'external date': ['1969-12-31'],
  'external instant': ['1970-01-01T00:00:01.500Z'],
  'external row': [row('Ada')],
  variant: [
    {
      z: [-1, 300, 70_000, 2n ** 60n, null],
      decimals: ['-1.5', '12345678901234567890.5'],
      times: ['1969-12-31', MILLIS, '1970-01-01T00:00:01.500Z'],
      a: { f: 0.1, d: 0.25, b: true, bytes: 'AQ==' },
      short: 'é',
      long: 'x'.repeat(64),
    },
  ],
  'variant column': [row({ n: 'v' })],
  'binary row': [raw('AAAAAAAAAAAFAAAAAAAAAA==', /not their types/)],
  'window key': [{ window: 1000n, key: row(5) }],
  'count window': [{ id: 3n }],
  'linked list': [[1, null, 3, 4, 5, 6, 7, 8, null]],
  'null-aware map': [[[null, 1]]],
  'stream elements': [
    { timestamp: 1n, value: 'a' },
    { value: 'b' },
    { watermark: 2n },
    { markedTime: 3n, operatorLow: 4n, operatorHigh: 5n, subtask: 6 },
    { watermarkStatus: -1 },
    { backlog: true },
  ],
};

describe.each(Object.entries(EXPECTED))('%s', (name, expected) => {
  const { serializer, bytes, length } = sample(name);

  test('is read and skipped to its end', () => {
    expect(valuesOf(name)).toEqual(expected);
    const input = inputOf(bytes);
    expected.forEach(() => serializer.skip(input));
    expect([input.remaining, serializer.length]).toEqual([0, length]);
  });

  test('is written as Flink wrote it, unless JSON loses its types', () => {
    const write = () => bytesOf((out) => valuesOf(name).forEach((value) => serializer.write(out, value)));
    if (name.startsWith('variant')) expect(write).toThrow(ValueError);
    else expect(write()).toEqual(bytes);
  });
});

test.each(SAMPLES)('the snapshot of $name is written back the same', ({ snapshot, snapshotBytes }) => {
  expect(bytesOf((out) => writeEnvelope(out, snapshot))).toEqual(snapshotBytes);
});

const compared = SAMPLES.filter(({ restores }) => restores);

test.each(compared)('$name restores what Flink says it does', ({ snapshot, restores }) => {
  expect(compared.map((old) => snapshot.resolveSchemaCompatibility(old.snapshot))).toEqual(
    compared.map(({ name }) => (restores!.includes(name) ? 'as-is' : 'incompatible')),
  );
});

test('columns have the names that are stored', () => {
  const columns = (name: string) =>
    sample(name)
      .snapshot.describe()
      .columns!.map(({ label, type }) => `${label} ${type}`);
  expect(columns('nested').slice(0, 4)).toEqual([
    'kind RowKind',
    'f0.city STRING',
    'f0.zip code INT NOT NULL',
    'f1 ARRAY<SMALLINT>',
  ]);
  expect(columns('external row')).toEqual(['kind RowKind', 'name VARCHAR(5)']);
});

test('each field is traced to its own bytes', () => {
  const { snapshot, bytes } = sample('nested');
  const tracer = new Tracer({});
  snapshot.restoreSerializer(tracer.context).read(inputOf(bytes));
  const [city] = tracer.take()[0].children;
  expect([city.label, new TextDecoder().decode(bytes.subarray(city.start, city.end))]).toEqual(['city', 'Amsterdam']);
});

test.each([
  ['short decimal', '0.001', /DECIMAL\(5, 2\)/],
  ['short decimal', '1000', /DECIMAL\(5, 2\)/],
  ['external instant', '1970-01-01T00:00:00.000001Z', /milliseconds/],
  ['string', '\ud800', /UTF-8/],
  ['ROW<a VARCHAR(5) NOT NULL>', row(null), /NOT NULL/],
])('%s refuses %j', (name, value, message) => {
  expect(() => bytesOf((out) => sample(name).serializer.write(out, value))).toThrow(message);
});

test('a damaged snapshot or value ends in a typed error', () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.integer({ min: 0x70, max: 0x7e }))), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(fc.nat(SAMPLES.length - 1), fc.boolean(), damage, (index, inSnapshot, changes) => {
    const [snapshotBytes, bytes] = [SAMPLES[index].snapshotBytes.slice(), SAMPLES[index].bytes.slice()];
    const target = inSnapshot || bytes.length === 0 ? snapshotBytes : bytes;
    for (const [at, byte] of changes) target[at % target.length] = byte;
    try {
      const snapshot = readEnvelope(inputOf(snapshotBytes), builtInRegistry());
      snapshot.describe();
      snapshot.resolveSchemaCompatibility(SAMPLES[index].snapshot);
      restoreSerializer(snapshot).read(inputOf(bytes));
    } catch (error) {
      expect(error).toBeInstanceOf(ExplorerError);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 3000 });
});
