import { closeSync, fstatSync, openSync, readdirSync, readSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../core/bytes/errors.ts';
import type { ByteSource, FileSet } from '../core/bytes/source.ts';

function fileSource(path: string, name: string, { size, mtimeMs }: Stats): ByteSource {
  // Opening for each read keeps thousands of files within the limit on descriptors; reads are few and large.
  function read(offset: number, length: number): Uint8Array {
    const descriptor = openSync(path, 'r');
    try {
      const bytes = new Uint8Array(Buffer.allocUnsafeSlow(length).buffer);
      const filled = readSync(descriptor, bytes, 0, length, offset);
      const now = fstatSync(descriptor);
      if (filled !== length || now.size !== size || now.mtimeMs !== mtimeMs)
        throw new InputError(`${path} changed while it was being read.`);
      return bytes;
    } finally {
      closeSync(descriptor);
    }
  }
  return { name, size, read: async (offset, length) => read(offset, length) };
}

/** A file, or all the files below a folder, named from that folder's own name down. Links within are not followed. */
export function filesAt(path: string, name = basename(resolve(path))): FileSet {
  const stats = statSync(path);
  if (!stats.isDirectory()) return [fileSource(path, name, stats)];
  return readdirSync(path, { withFileTypes: true })
    .filter((entry) => entry.isFile() || entry.isDirectory())
    .flatMap((entry) => filesAt(join(path, entry.name), `${name}/${entry.name}`));
}

/** The files of the savepoint that a command's PATH names. */
export async function savepointFiles(path: string): Promise<FileSet> {
  return filesAt(basename(path) === '_metadata' ? dirname(path) : path);
}
