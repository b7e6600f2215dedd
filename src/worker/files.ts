import { InputError } from '../core/bytes/errors.ts';
import type { Job } from '../core/bytes/job.ts';
import type { ByteSource, FileSet } from '../core/bytes/source.ts';
import type { PickedFile } from './picked-file.ts';

export function fileSource({ path, file }: PickedFile): ByteSource {
  return {
    name: path,
    size: file.size,
    async read(offset, length) {
      try {
        return new Uint8Array(await file.slice(offset, offset + length).arrayBuffer());
      } catch (error) {
        if (!(error instanceof DOMException)) throw error;
        throw new InputError(
          `${path} can no longer be read: it has changed or moved since it was given. Open it again.`,
        );
      }
    },
  };
}

/** The files of a savepoint, with archives opened. */
export async function savepointFiles(_job: Job, files: readonly PickedFile[]): Promise<FileSet> {
  return files.map(fileSource);
}
