import { InputError } from '../errors.ts';
import type { Progress } from '../progress.ts';
import type { ByteSource } from '../source.ts';
import { sizeOf } from '../sum.ts';
import { entryName } from './entry-name.ts';
import type { Spool } from './spool.ts';
import { METHOD, zipDirectory } from './zip-directory.ts';
import { inflateEntry, storedEntry } from './zip-entry.ts';

export async function unpackZip(archive: ByteSource, spool: Spool, progress: Progress): Promise<ByteSource[]> {
  const entries = await zipDirectory(archive);
  spool.checkRoom(sizeOf(entries));
  const files = new Map<string, ByteSource>();
  for (const entry of entries) {
    const name = entryName(archive, entry.path);
    if (entry.isLink || name === undefined) continue;
    if (entry.isEncrypted) throw new InputError(`${archive.name} is encrypted. Unpack it and give the folder.`);
    if (files.has(name)) throw new InputError(`${archive.name} has two entries named ${entry.path}.`);
    const file =
      entry.method === METHOD.stored
        ? storedEntry(archive, entry, name)
        : await spool.add(name, (write) => inflateEntry(archive, entry, write, progress));
    files.set(name, file);
  }
  return [...files.values()];
}
