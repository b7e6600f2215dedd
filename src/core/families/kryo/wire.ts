import type { ByteReader } from '../../io/reader.ts';
import { fromCharCodes } from '../../io/text.ts';
import type { ByteWriter } from '../../io/writer.ts';

/** Flink 1.x has Kryo 2.24, and Flink 2.x Kryo 5. */
export type KryoVersion = 2 | 5;

export function kryoOf(flinkMajor: 1 | 2): KryoVersion {
  return flinkMajor === 1 ? 2 : 5;
}

const LONGEST_ASCII = { 2: 63, 5: 32 } as const;

/** Eight bytes of seven bits, low bits first, then one of eight. Unsigned. */
export function readVarLong(input: ByteReader): bigint {
  let value = 0n;
  for (let shift = 0n; shift < 56n; shift += 7n) {
    const byte = input.u8();
    value |= BigInt(byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  return value | (BigInt(input.u8()) << 56n);
}

export function writeVarLong(out: ByteWriter, value: bigint): void {
  let rest = BigInt.asUintN(64, value);
  for (let count = 0; count < 8 && rest >= 0x80n; count++, rest >>= 7n) out.u8(Number(rest & 0x7fn) | 0x80);
  out.u8(Number(rest));
}

/** A number whose first byte gives its top bit to a flag. */
export function readFlagged(input: ByteReader): readonly [flag: boolean, value: number] {
  const first = input.u8();
  return [first >= 0x80, (first & 0x3f) + (first & 0x40 ? input.varint() * 64 : 0)];
}

export function writeFlagged(out: ByteWriter, flag: boolean, value: number): void {
  out.u8((flag ? 0x80 : 0) | (value >= 64 ? 0x40 : 0) | (value & 0x3f));
  if (value >= 64) out.varint(value >>> 6);
}

export function peek(input: ByteReader): number {
  const byte = input.u8();
  input.pos--;
  return byte;
}

/** ASCII that ends at a byte with the top bit set, or a count of UTF-16 units, each in UTF-8. */
export function readString(input: ByteReader): string {
  const start = input.pos;
  const units: number[] = [];
  if (peek(input) < 0x80) {
    for (let byte = 0; byte < 0x80; ) units.push((byte = input.u8()) & 0x7f);
    return fromCharCodes(units);
  }
  // Null is written by the reference marker, never here.
  for (let left = input.checkCount(readFlagged(input)[1] - 1); left > 0; left--) {
    let unit = input.u8();
    const more = unit < 0x80 ? 0 : unit >> 5 === 6 ? 1 : unit >> 4 === 14 ? 2 : -1;
    let sound = more >= 0;
    if (more > 0) unit &= 0x3f >> more;
    for (let index = 0; index < more; index++) {
      const byte = input.u8();
      sound &&= byte >> 6 === 2;
      unit = (unit << 6) | (byte & 0x3f);
    }
    if (!sound) throw input.error('bad-value', 'this is not text as Kryo writes it', start);
    units.push(unit);
  }
  return fromCharCodes(units);
}

export function writeString(out: ByteWriter, text: string, version: KryoVersion, isClassName = false): void {
  const longest = isClassName && version === 5 ? Infinity : LONGEST_ASCII[version];
  const isShortAscii = text.length > 1 && text.length <= longest && /^\p{ASCII}*$/u.test(text);
  if (!isShortAscii) writeFlagged(out, true, text.length + 1);
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit < 0x80) {
      out.u8(isShortAscii && index === text.length - 1 ? unit | 0x80 : unit);
      continue;
    }
    if (unit >= 0x800) out.u8(0xe0 | (unit >> 12));
    out.u8(unit >= 0x800 ? 0x80 | ((unit >> 6) & 0x3f) : 0xc0 | (unit >> 6));
    out.u8(0x80 | (unit & 0x3f));
  }
}
