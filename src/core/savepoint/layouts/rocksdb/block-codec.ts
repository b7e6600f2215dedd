import { createXXHash3, createXXHash32, createXXHash64, type IHasher } from 'hash-wasm';
import { type Checksum, maskedCrc32c } from '../../../io/checksum.ts';
import type { SourceCursor } from '../../../io/cursor.ts';
import { FormatError, type Place } from '../../../io/errors.ts';
import { LIMITS } from '../../../io/limits.ts';
import { unlz4 } from '../../../io/lz4.ts';
import { ByteReader } from '../../../io/reader.ts';
import { unsnappy } from '../../../io/snappy.ts';
import { varint64 } from './coding.ts';

// A stored block is followed by its compression type, and a checksum of both (table/format.cc).
export const BLOCK_TRAILER_BYTES = 5;

const COMPRESSION = { none: 0, snappy: 1, lz4: 4, lz4hc: 5, zstd: 7 } as const;
const OTHER_COMPRESSIONS: Readonly<Record<number, string>> = { 2: 'zlib', 3: 'bzip2', 6: 'XPRESS' };
const XXH3_LAST_BYTE_FACTOR = 0x6b9083d9;

export interface BlockHandle {
  readonly offset: number;
  /** Without the trailer. */
  readonly size: number;
}

export function readBlockHandle(input: ByteReader): BlockHandle {
  return { offset: varint64(input), size: varint64(input) };
}

async function low32(create: () => Promise<IHasher>): Promise<Checksum> {
  const hasher = await create();
  return (bytes) => Number.parseInt(hasher.init().update(bytes).digest('hex').slice(-8), 16);
}

async function xxh3(): Promise<Checksum> {
  const hash = await low32(createXXHash3);
  return (bytes) => (hash(bytes.subarray(0, -1)) ^ Math.imul(bytes.at(-1)!, XXH3_LAST_BYTE_FACTOR)) >>> 0;
}

/** By the type that a footer names. */
const CHECKSUMS: readonly (() => Promise<Checksum | undefined>)[] = [
  () => Promise.resolve(undefined),
  maskedCrc32c,
  () => low32(createXXHash32),
  () => low32(createXXHash64),
  xxh3,
];
const loadedChecksums: Promise<Checksum | undefined>[] = [];
let unzstd: Unpacker | undefined;

/** Verifies and unpacks the blocks of one file. */
export class BlockCodec {
  private constructor(
    private readonly checksum: Checksum | undefined,
    private readonly context: number,
  ) {}

  /** Since format version 6, a file's `context` and the block's offset are mixed into every checksum. */
  static async create(checksumType: number, context: number, place: Place): Promise<BlockCodec> {
    const load = CHECKSUMS[checksumType];
    if (!load) throw new FormatError('unsupported', place, `checksum type ${checksumType} of SST files is not known`);
    return new BlockCodec(await (loadedChecksums[checksumType] ??= load()), context);
  }

  matches(bytes: Uint8Array, offset: number, stored: number): boolean {
    if (!this.checksum) return true;
    const modifier = this.context === 0 ? 0 : this.context ^ (offset + Math.floor(offset / 2 ** 32));
    return (this.checksum(bytes) + modifier) >>> 0 === stored;
  }

  /** The block, if that takes no waiting: it lies in the cursor's window, and its codec is loaded. */
  readLoaded(file: SourceCursor, { offset, size }: BlockHandle): ByteReader | undefined {
    file.seek(offset);
    const { input } = file;
    if (input.remaining < size + BLOCK_TRAILER_BYTES) return undefined;
    const { bytes, pos } = input;
    const place = { ...input.placeAt(pos), unpacked: true };
    const type = bytes[pos + size]!;
    if (type === COMPRESSION.zstd && !unzstd) return undefined;
    if (!this.matches(bytes.subarray(pos, pos + size + 1), offset, input.view.getUint32(pos + size + 1, true)))
      throw new FormatError('checksum', place, 'a block of this SST file does not match its checksum');
    return new ByteReader(unpack(bytes.subarray(pos, pos + size), type, place), place);
  }

  async read(file: SourceCursor, handle: BlockHandle): Promise<ByteReader> {
    file.seek(handle.offset);
    if (!(await file.fill(handle.size + BLOCK_TRAILER_BYTES)))
      throw file.input.error('truncated', 'a block runs past the end of this SST file');
    const block = this.readLoaded(file, handle);
    if (block) return block;
    unzstd = await loadZstd();
    return this.read(file, handle);
  }
}

function unpack(stored: Uint8Array, type: number, place: Place): Uint8Array {
  if (type === COMPRESSION.none) return stored;
  if (type === COMPRESSION.snappy) return unsnappy(stored, place);
  const unpacker = type === COMPRESSION.lz4 || type === COMPRESSION.lz4hc ? unlz4 : type === COMPRESSION.zstd && unzstd;
  if (!unpacker) {
    const name = OTHER_COMPRESSIONS[type] ?? `type ${type}`;
    throw new FormatError('unsupported', place, `blocks compressed with ${name} cannot be read`);
  }
  const input = new ByteReader(stored, place);
  const size = input.varint();
  return unpacker(input.take(input.remaining), size, place);
}

/** Unpacks one block whose unpacked `size` is known. */
type Unpacker = (block: Uint8Array, size: number, place: Place) => Uint8Array;

// Four bytes of a run give at most 128 KiB, so a larger claim is damage.
const MAX_ZSTD_EXPANSION = 32 * 1024;

async function loadZstd(): Promise<Unpacker> {
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return (block, size, place) => {
    // The decoder takes a size of 0 as leave to believe the block, and shows a failure only by a wrong length.
    const isPossible = size > 0 && size <= Math.min(LIMITS.itemBytes, block.length * MAX_ZSTD_EXPANSION);
    const data = isPossible ? decoder.decode(block, size) : undefined;
    if (data?.length !== size) throw new FormatError('bad-value', place, 'a ZSTD block is damaged');
    return data;
  };
}
