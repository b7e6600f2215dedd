import { ValueError } from '../../io/errors.ts';
import type { ByteReader } from '../../io/reader.ts';
import { toBase64 } from '../../io/text.ts';
import { doubleValue, floatValue, formatDecimal } from '../../model/numbers.ts';
import { VARIABLE_LENGTH } from '../../model/snapshot.ts';
import {
  dateOfEpochDay,
  floorDiv,
  formatDate,
  formatDateTime,
  formatInstant,
  type Instant,
} from '../../model/time-text.ts';
import { objectMaker, type Value } from '../../model/value.ts';
import { fromTwosComplement } from '../basic/big-numbers.ts';
import { readUtf8 } from '../basic/shapes.ts';
import { basicSnapshotClass, defineSimple } from '../shared/simple.ts';

// Mirrors BinaryVariantUtil: little-endian, with the names of members in a dictionary beside the value.

const BASIC_TYPE = { primitive: 0, shortString: 1, object: 2, array: 3 } as const;
const METADATA_VERSION = 1;
// A name is stored once, and shown at each use.
const NAME_CHARACTERS = { free: 1_000_000, perByte: 64 };

type NameLookup = (id: number) => string;

function unsigned(input: ByteReader, size: number): number {
  return input.take(size).reduceRight((sum, byte) => sum * 256 + byte, 0);
}

function numbers(input: ByteReader, count: number, size: number): number[] {
  return Array.from({ length: input.checkCount(count, size) }, () => unsigned(input, size));
}

const signed = (input: ByteReader, size: number): bigint =>
  fromTwosComplement(Uint8Array.from(input.take(size)).reverse());

const decimal = (input: ByteReader, size: number): string =>
  formatDecimal({ scale: input.u8(), unscaled: signed(input, size) });

function micros(input: ByteReader): Instant {
  const total = signed(input, 8);
  const seconds = floorDiv(total, 1_000_000n);
  return { seconds, nano: Number(total - seconds * 1_000_000n) * 1000 };
}

const PRIMITIVES: readonly ((input: ByteReader) => Value)[] = [
  () => null,
  () => true,
  () => false,
  ...[1, 2, 4].map((size) => (input: ByteReader) => Number(signed(input, size))),
  (input) => signed(input, 8),
  (input) => doubleValue(input.view.getFloat64(input.skip(8), true)),
  ...[4, 8, 16].map((size) => (input: ByteReader) => decimal(input, size)),
  (input) => formatDate(dateOfEpochDay(Number(signed(input, 4)))),
  (input) => formatInstant(micros(input)),
  (input) => formatDateTime(micros(input)),
  (input) => floatValue(input.view.getFloat32(input.skip(4), true)),
  (input) => toBase64(input.take(unsigned(input, 4))),
  (input) => readUtf8(input, unsigned(input, 4)),
];

function readNames(input: ByteReader): string[] {
  const header = input.u8();
  if ((header & 0x0f) !== METADATA_VERSION)
    throw input.error('unsupported', `version ${header & 0x0f} of Variant is not known`);
  const size = (header >> 6) + 1;
  const offsets = numbers(input, unsigned(input, size) + 1, size);
  input.skip(offsets[0]!);
  return offsets.slice(1).map((end, index) => {
    const name = readUtf8(input, end - offsets[index]!);
    if (typeof name !== 'string') throw input.error('bad-value', 'the name of a member is not UTF-8');
    return name;
  });
}

/** Items may lie in any order. Each is bounded by the next, so that no byte is decoded twice. */
function readItems(input: ByteReader, count: number, offsetSize: number, nameOf: NameLookup): Value[] {
  const offsets = numbers(input, count + 1, offsetSize);
  const data = input.frame(offsets.pop()!);
  const start = data.pos;
  const order = offsets.map((_, index) => index).sort((left, right) => offsets[left]! - offsets[right]!);
  const items: Value[] = offsets.map(() => null);
  for (const index of order) {
    data.skip(data.checkCount(start + offsets[index]! - data.pos));
    items[index] = data.nested(() => readNode(data, nameOf));
  }
  return items;
}

function readNode(input: ByteReader, nameOf: NameLookup): Value {
  const header = input.u8();
  const [basicType, info] = [header & 3, header >> 2];
  if (basicType === BASIC_TYPE.shortString) return readUtf8(input, info);
  if (basicType === BASIC_TYPE.primitive) {
    if (info >= PRIMITIVES.length) throw input.error('unsupported', `the Variant type ${info} is not known`);
    return PRIMITIVES[info]!(input);
  }
  const offsetSize = (info & 3) + 1;
  if (basicType === BASIC_TYPE.array) return readItems(input, unsigned(input, info & 4 ? 4 : 1), offsetSize, nameOf);
  const members = numbers(input, unsigned(input, info & 16 ? 4 : 1), ((info >> 2) & 3) + 1).map(nameOf);
  const object = objectMaker(members)();
  readItems(input, members.length, offsetSize, nameOf).forEach((item, index) => (object[members[index]!] = item));
  return object;
}

export function readVariant(value: ByteReader, metadata: ByteReader): Value {
  const names = readNames(metadata);
  let budget = NAME_CHARACTERS.free + NAME_CHARACTERS.perByte * value.remaining;
  return readNode(value, (id) => {
    if (id >= names.length) throw value.error('bad-value', `the Variant has no name number ${id}`);
    budget -= names[id]!.length;
    if (budget < 0) throw value.error('limit', 'the Variant repeats long names too often to be shown');
    return names[id]!;
  });
}

export function refuseVariant(): never {
  throw new ValueError('a Variant cannot be written, because JSON does not tell the types within it');
}

export const VARIANT = defineSimple({
  className: basicSnapshotClass('Variant'),
  type: 'Variant',
  serializer: {
    length: VARIABLE_LENGTH,
    read(input) {
      const [valueSize, metadataSize] = [input.count(), input.count()];
      return readVariant(input.frame(valueSize), input.frame(metadataSize));
    },
    skip: (input) => void input.skip(input.count() + input.count()),
    write: refuseVariant,
  },
});
