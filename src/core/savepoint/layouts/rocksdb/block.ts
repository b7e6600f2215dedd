import type { ByteReader } from '../../../io/reader.ts';
import { BLOCK_TRAILER_BYTES, type BlockHandle, readBlockHandle } from './block-codec.ts';
import { compareKeys, KEY_TRAILER_BYTES, lengthPrefixed, varint64 } from './coding.ts';

// A block is entries, the offsets of restart points, and their count (table/block_based/block_builder.cc). An entry
// shares the start of its key with the one before it, except at a restart point.

const HAS_HASH_INDEX = 2 ** 31;
const MAX_BYTES_WITH_HASH_INDEX = 1 << 16;

/** Steps through the entries of one block after another. */
export class BlockCursor {
  /** Only the first `keyLength` bytes count. It is overwritten by the next entry. */
  key = new Uint8Array(64);
  keyLength = 0;
  /** The value lies from here to `input.pos`. */
  valueStart = 0;
  input!: ByteReader;
  protected sharedBytes = 0;
  private restarts = 0;

  /** Each key ends in `trailerBytes` that take no part in its order. */
  constructor(private readonly trailerBytes: number) {}

  open(input: ByteReader): this {
    const { view, bytes } = input;
    const damaged = (): Error => input.error('bad-length', "a block's restart points do not fit in it");
    let end = bytes.length - 4;
    if (end < 0) throw damaged();
    let restarts = view.getUint32(end, true);
    // The hash index of a data block only speeds up reading one key: buckets of a byte each, then their count.
    if (restarts >= HAS_HASH_INDEX && bytes.length <= MAX_BYTES_WITH_HASH_INDEX && end >= 2) {
      restarts -= HAS_HASH_INDEX;
      end -= 2 + view.getUint16(end - 2, true);
    }
    if (4 * restarts > end) throw damaged();
    input.end = end - 4 * restarts;
    this.input = input;
    this.restarts = restarts;
    this.keyLength = 0;
    return this;
  }

  next(): boolean {
    const { input } = this;
    if (input.pos >= input.end) return false;
    const shared = input.varint();
    const own = input.varint();
    const valueLength = this.readValueLength();
    if (shared > this.keyLength || shared + own < this.trailerBytes)
      throw input.error('bad-length', 'a key in this block has an impossible length');
    const from = input.skip(own) - shared;
    const length = shared + own;
    if (length > this.key.length) {
      const grown = new Uint8Array(2 * length);
      grown.set(this.key);
      this.key = grown;
    }
    const { key } = this;
    const { bytes } = input;
    for (let at = shared; at < length; at++) key[at] = bytes[from + at]!;
    this.keyLength = length;
    this.sharedBytes = shared;
    this.readValue(valueLength);
    return true;
  }

  protected readValueLength(): number {
    return this.input.varint();
  }

  protected readValue(length: number): void {
    this.valueStart = this.input.skip(length);
  }

  /** Goes to the first entry whose key is not before `target`. Returns false if there is none. */
  seek(target: Uint8Array): boolean {
    const { input } = this;
    const isBefore = (): boolean =>
      compareKeys(this.key, this.keyLength - this.trailerBytes, target, target.length) < 0;
    const restartAt = (index: number): boolean => {
      input.pos = input.view.getUint32(input.end + 4 * index, true);
      this.keyLength = 0;
      return this.next();
    };
    let [low, high] = [0, this.restarts - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (restartAt(middle) && isBefore()) low = middle;
      else high = middle - 1;
    }
    let found = this.restarts > 0 && restartAt(low);
    while (found && isBefore()) found = this.next();
    return found;
  }

  /** The rest of the entries. For the small blocks that describe a file. */
  *entries(): Generator<readonly [key: Uint8Array, value: ByteReader]> {
    while (this.next()) {
      const length = this.input.pos - this.valueStart;
      this.input.pos = this.valueStart;
      yield [this.key.slice(0, this.keyLength), this.input.frame(length)];
    }
  }
}

/** How a file's properties say that its index is written. */
export interface IndexFormat {
  readonly userKeys: boolean;
  readonly deltaEncoded: boolean;
  readonly withFirstKeys: boolean;
}

/** An index entry has a block's handle, under a key that no key of that block comes after. */
export class IndexCursor extends BlockCursor {
  handle: BlockHandle = { offset: 0, size: 0 };

  constructor(private readonly format: IndexFormat) {
    super(format.userKeys ? 0 : KEY_TRAILER_BYTES);
  }

  protected override readValueLength(): number {
    return this.format.deltaEncoded ? 0 : this.input.varint();
  }

  protected override readValue(): void {
    const { input, format, handle } = this;
    if (format.deltaEncoded && this.sharedBytes > 0) {
      const zigzag = varint64(input);
      const size = handle.size + (zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2);
      if (size < 0) throw input.error('bad-length', 'the index gives a block a negative size');
      this.handle = { offset: handle.offset + handle.size + BLOCK_TRAILER_BYTES, size };
    } else {
      this.handle = readBlockHandle(input);
    }
    if (format.withFirstKeys) lengthPrefixed(input);
  }
}
