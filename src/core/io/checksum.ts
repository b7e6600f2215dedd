import type { IHasher } from 'hash-wasm';

const CASTAGNOLI = 0x82f63b78;
const MASK_DELTA = 0xa282ead8;

export type Checksum = (bytes: Uint8Array) => number;

let hasher: Promise<IHasher> | undefined;

/** CRC-32C, rotated and offset as Snappy's framing and RocksDB both store it. */
export async function maskedCrc32c(): Promise<Checksum> {
  const crc = await (hasher ??= import('hash-wasm').then(({ createCRC32 }) => createCRC32(CASTAGNOLI)));
  return (bytes) => {
    const sum = Number.parseInt(crc.init().update(bytes).digest('hex'), 16);
    return (((sum >>> 15) | (sum << 17)) + MASK_DELTA) >>> 0;
  };
}

/** The CRC-32 of zip, over bytes that come in pieces. */
export interface Crc32 {
  add(bytes: Uint8Array): Crc32;
  value(): number;
}

let zipHasher: Promise<IHasher> | undefined;

/** Gives a function that starts a checksum. Many may be under way, and they take turns in one WebAssembly instance. */
export async function crc32(): Promise<() => Crc32> {
  const crc = await (zipHasher ??= import('hash-wasm').then(({ createCRC32 }) => createCRC32()));
  return () => {
    let state = crc.init().save();
    return {
      add(bytes) {
        state = crc.load(state).update(bytes).save();
        return this;
      },
      value: () => Number.parseInt(crc.load(state).digest('hex'), 16),
    };
  };
}
