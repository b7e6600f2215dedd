import {
  blockCached,
  type ByteSource,
  type FileSet,
  InputError,
  isLitter,
  type Progress,
  type TemporaryStorage,
  unpackArchives,
} from '../core/api/io.ts';
import { ScratchFile } from './scratch.ts';

/** A file that the person dropped or picked, with its path from the folder that they gave. */
export interface PickedFile {
  readonly path: string;
  readonly file: File;
}

const ARCHIVE_NAME = /\.(zip|tar|tgz|gz)$/i;

export function fileSource({ path, file }: PickedFile): ByteSource {
  function refuse(error: unknown): never {
    if (!(error instanceof DOMException)) throw error;
    throw new InputError(`${path} can no longer be read: it has changed or moved since it was given. Open it again.`);
  }
  return blockCached({
    name: path,
    size: file.size,
    origin: { path, file },
    read: async (offset, length) =>
      new Uint8Array(
        await file
          .slice(offset, offset + length)
          .arrayBuffer()
          .catch(refuse),
      ),
    readSync(offset, length) {
      try {
        return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(offset, offset + length)));
      } catch (error) {
        return refuse(error);
      }
    },
  });
}

interface Unpacked {
  readonly files: FileSet;
  readonly scratch: readonly ScratchFile[];
}

// Choosing another checkpoint or adding a file opens the same archives again.
const unpacked = new Map<string, Unpacked>();

export const identityOf = ({ path, file }: PickedFile): string => JSON.stringify([path, file.size, file.lastModified]);

async function unpack(progress: Progress, picked: PickedFile): Promise<FileSet> {
  const known = unpacked.get(identityOf(picked));
  if (known) return known.files;
  const source = fileSource(picked);
  const scratch: ScratchFile[] = [];
  const storage: TemporaryStorage = async () => {
    const file = await ScratchFile.create();
    scratch.push(file);
    return {
      write: async (bytes) => file.append(bytes),
      finish: async () => fileSource({ path: picked.path, file: await file.finish() }),
    };
  };
  try {
    const files = await unpackArchives([source], storage, progress);
    if (files[0] !== source) unpacked.set(identityOf(picked), { files, scratch });
    return files;
  } catch (error) {
    for (const file of scratch) await file.remove();
    throw error;
  }
}

/** The files of a savepoint, with archives opened. They can be read until the next `forgetArchives`. */
export async function savepointFiles(progress: Progress, files: readonly PickedFile[]): Promise<FileSet> {
  const found: FileSet[] = [];
  for (const file of files.filter(({ path }) => !isLitter(path))) {
    const mayBeArchive = files.length === 1 || ARCHIVE_NAME.test(file.path) || unpacked.has(identityOf(file));
    found.push(mayBeArchive ? await unpack(progress, file) : [fileSource(file)]);
  }
  return found.flat();
}

/** Frees the temporary storage of every archive but these. */
export async function forgetArchives(kept: readonly PickedFile[]): Promise<void> {
  const identities = new Set(kept.map(identityOf));
  for (const [identity, { scratch }] of unpacked) {
    if (identities.has(identity)) continue;
    unpacked.delete(identity);
    for (const file of scratch) await file.remove();
  }
}
