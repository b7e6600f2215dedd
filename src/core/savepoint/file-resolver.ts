import { FormatError, InputError } from '../bytes/errors.ts';
import { type ByteSource, type FileSet, memorySource, placeIn, sliceSource } from '../bytes/source.ts';
import { METADATA_FILE } from './metadata/model.ts';
import type { FileHandle, SegmentHandle, StreamHandle } from './metadata/stream-handle.ts';

export class MissingFileError extends InputError {
  override name = 'MissingFileError';

  constructor(readonly path: string) {
    super(`${path} is missing: _metadata names it, but it is not among the files given.`);
  }
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Every `_metadata` among the files. A lone file is taken for one whatever its name. */
export function findMetadata(files: FileSet): ByteSource[] {
  return files.filter(({ name }) => files.length === 1 || baseName(name) === METADATA_FILE);
}

function sharedSuffix(left: readonly string[], right: readonly string[]): number {
  let length = 0;
  while (length < Math.min(left.length, right.length) && left.at(-1 - length) === right.at(-1 - length)) length++;
  return length;
}

/** Matches the paths in `_metadata` to the files given. A path is only ever compared, never opened. */
export class FileResolver {
  private readonly byBaseName = new Map<string, ByteSource[]>();

  constructor(
    readonly files: FileSet,
    readonly metadata: ByteSource,
  ) {
    for (const file of files)
      this.byBaseName.set(baseName(file.name), [...(this.byBaseName.get(baseName(file.name)) ?? []), file]);
  }

  /** The file with the longest matching end of its path, and of those one with the right size. */
  find(handle: FileHandle | SegmentHandle): ByteSource | undefined {
    const folder = handle.kind === 'relative' ? this.metadata.name.split('/').slice(0, -1) : [];
    const wanted = [...folder, ...handle.path.split('/')];
    const score = (file: ByteSource): number =>
      2 * sharedSuffix(wanted, file.name.split('/')) + Number(file.size === handle.size);
    return this.byBaseName.get(baseName(handle.path))?.toSorted((left, right) => score(right) - score(left))[0];
  }

  open(handle: StreamHandle): ByteSource {
    if (handle.kind === 'inline') return handle.data;
    if (handle.kind === 'empty') return memorySource(this.metadata.name, new Uint8Array(0));
    const file = this.find(handle);
    if (!file) throw new MissingFileError(handle.path);
    if (handle.kind === 'segment') return sliceSource(file, handle.start, handle.size);
    if (file.size !== handle.size) {
      const detail = `the file has ${file.size} bytes, but _metadata says ${handle.size}: it is cut off, or another file`;
      throw new FormatError('truncated', placeIn(file, Math.min(file.size, handle.size)), detail);
    }
    return file;
  }
}
