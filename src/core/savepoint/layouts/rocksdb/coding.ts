import type { ByteReader } from '../../../io/reader.ts';

// RocksDB's numbers and keys. Numbers are exact up to 2^53, which no offset or real sequence number reaches.

/** An internal key is the user's key, then a type byte and a sequence number of seven bytes, low byte first. */
export const KEY_TRAILER_BYTES = 8;

export const ENTRY_TYPE = { delete: 0, put: 1, merge: 2, singleDelete: 7, blobIndex: 0x11 } as const;

export interface InternalKey {
  readonly key: Uint8Array;
  readonly sequence: number;
}

export function varint64(input: ByteReader): number {
  let value = 0;
  for (let scale = 1; scale < 2 ** 70; scale *= 128) {
    const byte = input.u8();
    value += (byte & 0x7f) * scale;
    if (byte < 0x80) return value;
  }
  throw input.error('bad-value', 'a variable-length number has more than ten bytes');
}

export function fixed32(input: ByteReader): number {
  return input.view.getUint32(input.skip(4), true);
}

export function lengthPrefixed(input: ByteReader): Uint8Array {
  return input.take(input.varint());
}

/** `trailer` is where the user's key ends. */
export function sequenceAt(bytes: Uint8Array, trailer: number): number {
  const low = bytes[trailer + 1]! | (bytes[trailer + 2]! << 8) | (bytes[trailer + 3]! << 16);
  const high = bytes[trailer + 4]! | (bytes[trailer + 5]! << 8) | (bytes[trailer + 6]! << 16);
  return low + high * 2 ** 24 + bytes[trailer + 7]! * 2 ** 48;
}

/** Copies the key. `input` is only the place for an error. */
export function internalKey(bytes: Uint8Array, input: ByteReader): InternalKey {
  const trailer = bytes.length - KEY_TRAILER_BYTES;
  if (trailer < 0) throw input.error('bad-length', 'a key is too short to have a sequence number');
  return { key: bytes.slice(0, trailer), sequence: sequenceAt(bytes, trailer) };
}

/** Bytewise order of keys that fill only the start of their buffers. */
export function compareKeys(left: Uint8Array, leftLength: number, right: Uint8Array, rightLength: number): number {
  const shared = leftLength < rightLength ? leftLength : rightLength;
  for (let at = 0; at < shared; at++) {
    if (left[at] !== right[at]) return left[at]! - right[at]!;
  }
  return leftLength - rightLength;
}
