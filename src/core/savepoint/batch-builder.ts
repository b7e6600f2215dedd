import { ByteReader } from '../bytes/reader.ts';
import { ByteWriter } from '../bytes/writer.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch, entryCount } from './part.ts';

export function keyBytes({ input, bounds }: EntryBatch, index: number): Uint8Array {
  return input.bytes.subarray(bounds[index * BOUNDS_PER_ENTRY], bounds[index * BOUNDS_PER_ENTRY + 1]);
}

export function valueBytes({ input, bounds }: EntryBatch, index: number): Uint8Array {
  return input.bytes.subarray(bounds[index * BOUNDS_PER_ENTRY + 2], bounds[index * BOUNDS_PER_ENTRY + 3]);
}

/** The entries that `keep` accepts, without copying their bytes. */
export function filterBatch(batch: EntryBatch, keep: (index: number) => boolean): EntryBatch {
  const bounds: number[] = [];
  for (let index = 0; index < entryCount(batch); index++) {
    const at = index * BOUNDS_PER_ENTRY;
    if (keep(index))
      bounds.push(batch.bounds[at]!, batch.bounds[at + 1]!, batch.bounds[at + 2]!, batch.bounds[at + 3]!);
  }
  return { ...batch, bounds };
}

/** Collects new entries in place of a batch's. Write a key to `out`, call `endKey`, write its value, call `endValue`. */
export class BatchBuilder {
  readonly out: ByteWriter;
  private readonly bounds: number[] = [];
  private keyStart = 0;

  constructor(private readonly like: EntryBatch) {
    const { bounds } = like;
    this.out = new ByteWriter(Math.max(64, Math.ceil(1.125 * ((bounds[bounds.length - 1] ?? 0) - (bounds[0] ?? 0)))));
  }

  endKey(): void {
    this.bounds.push(this.keyStart, this.out.length, this.out.length);
  }

  endValue(): void {
    this.keyStart = this.out.length;
    this.bounds.push(this.keyStart);
  }

  add(key: Uint8Array, value: Uint8Array): void {
    this.out.copy(key);
    this.endKey();
    this.out.copy(value);
    this.endValue();
  }

  build(): EntryBatch {
    const origin = { ...this.like.input.placeAt(this.like.bounds[0] ?? 0), unpacked: true };
    return { ...this.like, input: new ByteReader(this.out.written(), origin), bounds: this.bounds };
  }
}
