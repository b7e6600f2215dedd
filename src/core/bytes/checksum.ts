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
