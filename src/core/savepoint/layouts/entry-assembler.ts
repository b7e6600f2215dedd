import type { Place } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { ByteWriter } from '../../io/writer.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../part.ts';

// Small enough for a page to be read again quickly from its batch's position.
const FULL_ENTRIES = 4096;
const FULL_BYTES = 1024 * 1024;
const SHORT_VALUE_BYTES = 192;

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

  /** Adds an entry whose value ends where `input` stands. A short value is copied by words, which makes no view. */
  addCopy(key: Uint8Array, keyStart: number, keyEnd: number, input: ByteReader, valueStart: number): void {
    const { out } = this;
    const valueLength = input.pos - valueStart;
    const start = out.reserve(keyEnd - keyStart + valueLength);
    const { bytes, view } = out;
    let to = start;
    for (let from = keyStart; from < keyEnd; from++) bytes[to++] = key[from]!;
    this.add(start, to);
    if (valueLength > SHORT_VALUE_BYTES) return bytes.set(input.bytes.subarray(valueStart, input.pos), to);
    const { view: stored, pos: end } = input;
    let from = valueStart;
    for (; from + 4 <= end; from += 4, to += 4) view.setInt32(to, stored.getInt32(from, true), true);
    while (from < end) bytes[to++] = stored.getUint8(from++);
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
