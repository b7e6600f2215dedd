import { FormatError, type Place } from './errors.ts';
import { LIMITS } from './limits.ts';
import { ByteReader } from './reader.ts';

/** A file, or a part of one, that is read by ranges. */
export interface ByteSource {
  /** The path within the input, with `/` between its parts. */
  readonly name: string;
  readonly size: number;
  /** Where byte 0 lies in the named file, for a source that is a part of it. */
  readonly start?: number;
  /** Exactly these bytes, which lie within `size`. The caller may keep them, but must not change them. */
  read(offset: number, length: number): Promise<Uint8Array>;
}

/** All the files that a person gave. Nothing outside them is ever read. */
export type FileSet = readonly ByteSource[];

export function memorySource(name: string, bytes: Uint8Array): ByteSource {
  return {
    name,
    size: bytes.length,
    read: (offset, length) => Promise.resolve(bytes.subarray(offset, offset + length)),
  };
}

export function placeIn(source: ByteSource, offset: number): Place {
  return { file: source.name, offset: (source.start ?? 0) + offset };
}

function checkRange(source: ByteSource, offset: number, length: number): void {
  if (offset < 0 || length < 0 || offset + length > source.size) {
    const detail = `${length} bytes are expected here, but the data has ${source.size} bytes in all`;
    throw new FormatError('truncated', placeIn(source, offset), detail);
  }
}

export function sliceSource(source: ByteSource, start: number, size: number): ByteSource {
  checkRange(source, start, size);
  return {
    name: source.name,
    size,
    start: (source.start ?? 0) + start,
    read: (offset, length) => source.read(start + offset, length),
  };
}

const HUGE_BYTES = 16 * 1024 * 1024;
const lastHuge = new WeakMap<
  ByteSource,
  { readonly range: string; readonly bytes: Promise<WeakRef<Uint8Array> | undefined> }
>();

/** Each view of one huge entry reads it anew. They share the bytes for as long as those have not been collected. */
async function readHuge(source: ByteSource, offset: number, length: number): Promise<Uint8Array> {
  const range = `${offset}+${length}`;
  const last = lastHuge.get(source);
  const kept = last?.range === range ? (await last.bytes)?.deref() : undefined;
  if (kept) return kept;
  const reading = source.read(offset, length);
  lastHuge.set(source, {
    range,
    bytes: reading.then(
      (bytes) => new WeakRef(bytes),
      () => undefined,
    ),
  });
  return reading;
}

/** Loads a range that the input itself named, so its bounds are checked first. */
export async function readRange(source: ByteSource, offset = 0, length = source.size - offset): Promise<ByteReader> {
  checkRange(source, offset, length);
  if (length > LIMITS.itemBytes) {
    throw new FormatError('limit', placeIn(source, offset), `one item of ${length} bytes is more than can be read`);
  }
  return new ByteReader(
    await (length > HUGE_BYTES ? readHuge(source, offset, length) : source.read(offset, length)),
    placeIn(source, offset),
  );
}

/** The whole of a small text file, without its byte order mark. */
export async function readText(source: ByteSource): Promise<string> {
  return new TextDecoder().decode((await readRange(source)).bytes);
}
