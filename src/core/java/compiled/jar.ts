import { type FileEntry, Reader, Uint8ArrayWriter, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import { CancelledError, ExplorerError, InputError } from '../../bytes/errors.ts';
import { LIMITS } from '../../bytes/limits.ts';
import type { ByteSource } from '../../bytes/source.ts';

class RangeReader extends Reader<ByteSource> {
  constructor(private readonly source: ByteSource) {
    super(source);
    this.size = source.size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    const start = Math.min(Math.max(0, offset), this.size);
    return (await this.source.read(start, Math.max(0, Math.min(length, this.size - start)))).slice();
  }
}

/** zip.js reports bad input as plain errors. */
async function refusing<T>(problem: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ExplorerError || error instanceof CancelledError || !(error instanceof Error)) throw error;
    throw new InputError(`${problem} (${error.message}).`, { cause: error });
  }
}

export interface JarEntry {
  readonly path: string;
  read(): Promise<Uint8Array>;
}

/** Reads the jar's directory alone. */
export async function jarEntries(source: ByteSource): Promise<JarEntry[]> {
  const zip = new ZipReader(new RangeReader(source), { useWebWorkers: false, checkSignature: true });
  const entries = await refusing(`${source.name} is not a jar`, () => zip.getEntries());
  return entries
    .filter((entry): entry is FileEntry => !entry.directory)
    .map((entry) => ({
      path: entry.filename,
      read: () =>
        refusing(`${entry.filename} in ${source.name} cannot be read`, () => {
          if (entry.uncompressedSize > LIMITS.classBytes) throw new Error('it is too large for a class');
          return entry.getData(new Uint8ArrayWriter());
        }),
    }));
}
