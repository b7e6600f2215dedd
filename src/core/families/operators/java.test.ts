import { expect, test } from 'vitest';
import { inputOf, sample, SAMPLES, valuesOf } from '../../../../e2e/support/flink-values.ts';
import { TruncatedError } from '../../io/reader.ts';
import { fromHex } from '../../io/text.ts';
import { bytesOf } from '../../io/writer.ts';
import type { Content, StreamArray } from '../../java/serialization/model.ts';
import { readJavaStream } from '../../java/serialization/read.ts';
import { writeJavaStream } from '../../java/serialization/write.ts';
import { rawReason } from '../../model/value.ts';
import { JavaValueStream, readJavaValue } from '../basic/java-values.ts';

const named = (name: string) => ({ '@class': `values.Samples$${name}` });
const skipsFields = { ...named('SkipsFields'), '@written': [{ '@bytes': 'AAc=' }, 'by hand'] };

test.each(
  Object.entries({
    object: {
      ...named('Dog'),
      name: 'Rex',
      grade: 'é',
      weight: 0.1,
      friend: { '@cycle': 'values.Samples$Dog' },
      rival: null,
      walks: 'FRIDAY',
      kind: 'java.lang.String',
      born: 9007199254740993n,
      'values.Samples$Animal.name': 'hidden',
    },
    boxes: [true, -1, 'x', -2, 3, 4n, 0.1, 'NaN', null],
    arrays: [[1, -2], [1, -2], 'AQI=', [[0.5]], ['a']],
    numbers: ['-18446744073709551616', '12.50', '00000000-0000-0001-ffff-ffffffffffff'],
    times: [
      '1970-01-01T00:00:01.500Z',
      '1969-12-31T23:59:59.123456789Z',
      '1970-01-01T00:00:01.000000005Z',
      '2024-02-29',
      '00:00',
      '01:02',
      '01:02:03',
      '2024-02-29T12:00:00.000001',
      'PT-1H-1M-30.5S',
      'PT0S',
      'PT1M10S',
      '2024-02-29T12:00+01:00[Europe/Paris]',
      '2024-02-29T12:00Z',
      '2024-02-29T12:00-03:30',
    ],
    collections: Array.from({ length: 15 }, () => [1, 2]),
    maps: Array.from({ length: 10 }, () => [['k', 1]]),
    'small collections': [[], [1], ['MONDAY'], [['MONDAY', 1]], { ...named('Tags'), '@elements': ['a'], limit: 3 }],
    'own methods': [
      skipsFields,
      { ...named('LooksLikeBlock'), number: 0x77020000 },
      { ...named('VersionFirst'), count: 5, label: 'after the version', '@written': [{ '@bytes': 'Aw==' }] },
      skipsFields,
      { ...named('External'), '@written': [{ '@bytes': 'AQ==' }, 2] },
    ],
    'skipped fields alone': skipsFields,
    proxy: { '@class': '$Proxy', '@interfaces': 'java.lang.Runnable', h: named('Handler') },
  }),
)('shows %s', (name, expected) => {
  expect(valuesOf(`java ${name}`)).toEqual([expected]);
});

const streams = SAMPLES.filter(({ name }) => name.startsWith('java '));

test.each(streams)('$name is written back as Java wrote it', ({ bytes }) => {
  expect(bytesOf((out) => writeJavaStream(out, readJavaStream(inputOf(bytes))))).toEqual(bytes);
});

test.each(streams)('$name asks for more bytes wherever it is cut off', ({ bytes }) => {
  for (let size = 0; size < bytes.length; size++)
    expect(() => readJavaStream(inputOf(bytes.subarray(0, size)))).toThrow(TruncatedError);
});

test('a later object of a stream may refer to an earlier one', () => {
  const [stream, input] = [new JavaValueStream(), inputOf(fromHex('aced00057400016171007e0000'))];
  expect([stream.read(input).value, stream.read(input).value]).toEqual(['a', 'a']);
});

function nestedArrays(levels: number, width: number) {
  const array = readJavaStream(inputOf(sample('java boxes').bytes)) as StreamArray;
  let root: Content = null;
  for (let level = 0; level < levels; level++) root = { ...array, items: Array.from({ length: width }, () => root) };
  return inputOf(bytesOf((out) => writeJavaStream(out, root)));
}

test('shared parts cannot unfold without bound', () => {
  const input = nestedArrays(60, 2);
  expect(rawReason(readJavaValue(input))).toMatch(/repeats its shared parts/);
  expect(input.remaining).toBe(0);
});

test('nesting is bounded', () => {
  expect(() => readJavaValue(nestedArrays(300, 1))).toThrow(/nested more than/);
});
