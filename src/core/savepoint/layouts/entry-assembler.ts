import type { Place } from '../../bytes/errors.ts';
import { ByteReader } from '../../bytes/reader.ts';
import { ByteWriter } from '../../bytes/writer.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../part.ts';

// Small enough for a page to be read again quickly from its batch's position.
const FULL_ENTRIES = 4096;
const FULL_BYTES = 1024 * 1024;

/** Gathers entries that a layout has to assemble, because it does not store them in the canonical form. */
export class EntryAssembler {
  readonly out = new ByteWriter(4096);
  bounds: number[] = [];

  get full(): boolean {
    return this.bounds.length >= FULL_ENTRIES * BOUNDS_PER_ENTRY || this.out.length >= FULL_BYTES;
  }

  /** Ends an entry whose value is the last thing written, and follows its key. */
  add(keyStart: number, valueStart: number): void {
    this.bounds.push(keyStart, valueStart, valueStart, this.out.length);
  }

  /** Hands over what was gathered, and starts anew. `place` is where the entries came from. */
  take({ file, offset }: Place): Pick<EntryBatch, 'input' | 'bounds'> {
    const { out, bounds } = this;
    const input = new ByteReader(out.bytes.slice(0, out.length), { file, offset, unpacked: true });
    out.length = 0;
    this.bounds = [];
    return { input, bounds };
  }
}
