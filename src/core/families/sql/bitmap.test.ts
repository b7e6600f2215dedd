import { expect, test } from 'vitest';
import { inputOf, sample, valuesOf } from '../../../../e2e/support/flink-values.ts';
import { FormatError, ValueError } from '../../io/errors.ts';
import { bytesOf } from '../../io/writer.ts';

const stepping = (first: number, length: number, step = 1) => Array.from({ length }, (_, at) => first + at * step);
const FEW = [0, 70_000, 2 ** 32 - 1];

test.each([
  ['sorted long', [-(2n ** 63n), -1n, 0n, 2n ** 63n - 1n]],
  ['bitmap', [[], FEW, [5, 6, 7], [5, 6, 7, 8], stepping(65_000, 1000), stepping(0, 300_000), stepping(1, 4097, 2)]],
  ['huge bitmap', [{ '@raw': expect.any(String), '@reason': expect.stringContaining('2000000 numbers') }]],
  ['bitmap row', [{ kind: '+I', fields: [FEW, null, [[], null]] }]],
])("Flink 2.3's %s is read, and written as Flink wrote it", (name, expected) => {
  const { serializer, bytes } = sample(name);
  const values = valuesOf(name);
  expect(values).toEqual(expected);
  expect(bytesOf((out) => values.forEach((value) => serializer.write(out, value)))).toEqual(new Uint8Array(bytes));
});

const { serializer } = sample('bitmap');
const written = (numbers: number[]) => bytesOf((out) => serializer.write(out, numbers));

test('a bitmap is a set of unsigned numbers', () => {
  expect(written([70_000, 0, 2 ** 32 - 1, 0])).toEqual(written(FEW));
  for (const number of [-1, 2 ** 32, 0.5]) expect(() => written([number])).toThrow(ValueError);
});

test('a run that is longer than its part of the bitmap says is damage', () => {
  const bytes = written(stepping(0, 100));
  bytes[bytes.length - 1] = 0xff;
  expect(() => serializer.read(inputOf(bytes))).toThrow(FormatError);
});
