import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import type { DataType } from '../../model/data-type.ts';
import { asArray, asBytes, asInteger, isRaw, misfit, rawValue, type Value } from '../../model/value.ts';
import { basicSnapshotClass, defineSimple } from '../shared/simple.ts';
import { filling, sized } from './binary-layout.ts';

// Flink's Bitmap is a 32-bit Roaring bitmap in its portable, little-endian format. Numbers that share their upper
// 16 bits are in one container: a sorted array, 65,536 bits, or runs.

const COOKIE = { plain: 12346, withRuns: 12347 } as const;
const LARGEST_ARRAY = 4096;
const CONTAINER_SPAN = 2 ** 16;
const BITSET_BYTES = CONTAINER_SPAN / 8;
/** With runs, fewer containers than this have no table of offsets. */
const FEWEST_WITH_OFFSETS = 4;
/** Six bytes can stand for 65,536 numbers. */
const MOST_SHOWN = 1_000_000;

const u16 = (input: ByteReader): number => input.view.getUint16(input.skip(2), true);
const u32 = (input: ByteReader): number => input.view.getUint32(input.skip(4), true);
const hasBit = (bits: Uint8Array, index: number): boolean => ((bits[index >> 3] ?? 0) & (1 << (index & 7))) !== 0;

function bitset(indexes: readonly number[], bytes: number): Uint8Array {
  const bits = new Uint8Array(bytes);
  for (const index of indexes) bits[index >> 3]! |= 1 << (index & 7);
  return bits;
}

function* readContainer(input: ByteReader, size: number, isRuns: boolean): Generator<number> {
  if (isRuns) {
    for (let runs = u16(input); runs > 0; runs--) {
      const [first, more] = [u16(input), u16(input)];
      for (let low = first; low <= first + more; low++) yield low;
    }
  } else if (size > LARGEST_ARRAY) {
    const bits = input.take(BITSET_BYTES);
    for (let low = 0; low < CONTAINER_SPAN; low++) if (hasBit(bits, low)) yield low;
  } else {
    for (let left = size; left > 0; left--) yield u16(input);
  }
}

/** The numbers, unsigned and rising, as Flink prints them. */
function readBitmap(input: ByteReader): Value {
  const start = input.pos;
  const cookie = u32(input);
  const hasRuns = (cookie & 0xffff) === COOKIE.withRuns;
  if (!hasRuns && cookie !== COOKIE.plain) throw input.error('bad-magic', 'this is not a Roaring bitmap', start);
  const count = input.checkCount(hasRuns ? (cookie >>> 16) + 1 : u32(input));
  const runFlags = input.take(hasRuns ? Math.ceil(count / 8) : 0);
  const containers = Array.from({ length: count }, () => ({ base: u16(input) * CONTAINER_SPAN, size: u16(input) + 1 }));
  const total = containers.reduce((sum, { size }) => sum + size, 0);
  if (total > MOST_SHOWN) {
    input.skip(input.remaining);
    return rawValue(input.bytes.subarray(start, input.pos), `This bitmap has ${total} numbers, too many to list.`);
  }
  if (!hasRuns || count >= FEWEST_WITH_OFFSETS) input.skip(4 * count);
  const numbers: number[] = [];
  for (const [index, { base, size }] of containers.entries()) {
    const end = numbers.length + size;
    for (const low of readContainer(input, size, hasBit(runFlags, index))) if (numbers.push(base + low) > end) break;
    if (numbers.length !== end) throw input.error('bad-length', `a part of a bitmap should hold ${size} numbers`);
  }
  input.expectEnd('a bitmap');
  return numbers;
}

function writeU16s(out: ByteWriter, numbers: readonly number[]): void {
  for (const number of numbers) {
    out.u8(number & 0xff);
    out.u8(number >> 8);
  }
}

const writeU32 = (out: ByteWriter, number: number): void => writeU16s(out, [number & 0xffff, number >>> 16]);

/** The smallest form, as 16-bit words, which is what Flink chooses. */
function packContainer(lows: readonly number[]): { isRuns: boolean; words: readonly number[] } {
  const runs: [first: number, more: number][] = [];
  for (const [index, low] of lows.entries()) {
    if (lows[index - 1] === low - 1) runs.at(-1)![1]++;
    else runs.push([low, 0]);
  }
  if (1 + 2 * runs.length < Math.min(lows.length, LARGEST_ARRAY))
    return { isRuns: true, words: [runs.length, ...runs.flat()] };
  if (lows.length <= LARGEST_ARRAY) return { isRuns: false, words: lows };
  return { isRuns: false, words: [...new Uint16Array(bitset(lows, BITSET_BYTES).buffer)] };
}

function unsigned(value: Value): number {
  const number = Number(asInteger(value, 64));
  if (number < 0 || number >= 2 ** 32) throw misfit(value, 'a number from 0 to 4294967295');
  return number;
}

function writeBitmap(out: ByteWriter, value: Value): void {
  if (isRaw(value)) return out.copy(asBytes(value['@raw']));
  const byHigh = new Map<number, number[]>();
  for (const number of Uint32Array.from(new Set(asArray(value).map(unsigned))).sort()) {
    if (!byHigh.has(number >>> 16)) byHigh.set(number >>> 16, []);
    byHigh.get(number >>> 16)!.push(number & 0xffff);
  }
  const containers = [...byHigh.values()].map(packContainer);
  const withRuns = containers.flatMap(({ isRuns }, index) => (isRuns ? [index] : []));
  const start = out.length;
  if (withRuns.length > 0) {
    writeU16s(out, [COOKIE.withRuns, containers.length - 1]);
    out.copy(bitset(withRuns, Math.ceil(containers.length / 8)));
  } else {
    writeU32(out, COOKIE.plain);
    writeU32(out, containers.length);
  }
  for (const [high, lows] of byHigh) writeU16s(out, [high, lows.length - 1]);
  if (withRuns.length === 0 || containers.length >= FEWEST_WITH_OFFSETS) {
    let offset = out.length - start + 4 * containers.length;
    for (const { words } of containers) {
      writeU32(out, offset);
      offset += 2 * words.length;
    }
  }
  for (const { words } of containers) writeU16s(out, words);
}

const NUMBERS: DataType = { kind: 'list', element: { kind: 'integer', bits: 32, isUnsigned: true }, isSet: true };

export const BITMAP_CONTENT = filling(readBitmap, writeBitmap, () => NUMBERS);

export const BITMAP = defineSimple({
  className: basicSnapshotClass('Bitmap'),
  type: 'Bitmap',
  dataType: NUMBERS,
  serializer: sized(BITMAP_CONTENT),
});
