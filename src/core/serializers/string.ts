import type { ByteReader } from '../bytes/reader.ts';
import { fromCharCodes } from '../bytes/text.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { basicSnapshotClass, defineSimple } from './simple.ts';
import { VARIABLE_LENGTH } from './type-serializer.ts';
import { asString } from './value.ts';

// Mirrors StringValue.writeString: a varint of the length plus one, then each UTF-16 unit as a varint.

export function readUnits(input: ByteReader, length: number): string {
  const units: number[] = [];
  for (let left = input.checkCount(length); left > 0; left--) {
    const unit = input.varint();
    if (unit > 0xffff) throw input.error('bad-value', `${unit} is not a character`);
    units.push(unit);
  }
  return fromCharCodes(units);
}

export function writeUnits(out: ByteWriter, text: string): void {
  for (let index = 0; index < text.length; index++) out.varint(text.charCodeAt(index));
}

export function readString(input: ByteReader): string | null {
  const lengthPlusOne = input.varint();
  return lengthPlusOne === 0 ? null : readUnits(input, lengthPlusOne - 1);
}

export function writeString(out: ByteWriter, text: string | null): void {
  out.varint(text === null ? 0 : text.length + 1);
  writeUnits(out, text ?? '');
}

function skipString(input: ByteReader): void {
  const { bytes, end } = input;
  let left = input.varint() - 1;
  let at = input.pos;
  while (left > 0 && at < end) if (bytes[at++]! < 0x80) left--;
  input.pos = at;
  if (left > 0) input.skip(left);
}

export const STRING = defineSimple({
  className: basicSnapshotClass('String'),
  type: 'String',
  serializer: {
    length: VARIABLE_LENGTH,
    read: readString,
    skip: skipString,
    write: (out, value) => writeString(out, value === null ? null : asString(value)),
  },
});
