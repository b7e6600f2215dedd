import { existsSync, mkdirSync, readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { type FileHandle, open, rename } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { InputError } from '../core/bytes/errors.ts';
import type { Sink } from '../core/bytes/sink.ts';
import { filesAt } from './node-files.ts';

/** The real path of something that may not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(resolve(path))), basename(resolve(path)));
}

/** A folder that is new or empty, and not within `input`. It is made when the first file is. */
export function folderSink(folder: string, input: string): Sink {
  if (existsSync(folder) && readdirSync(folder).length > 0)
    throw new InputError(`${folder} is not empty. Choose a new or an empty folder.`);
  const inputFolder = realPath(basename(input) === '_metadata' ? dirname(input) : input);
  if (`${realPath(folder)}${sep}`.startsWith(`${inputFolder}${sep}`))
    throw new InputError(`${folder} is within the input, which is never changed.`);
  const existed = existsSync(folder);
  const paths: string[] = [];
  let current: FileHandle | undefined;
  return {
    async create(name) {
      mkdirSync(folder, { recursive: true });
      const [path, partial] = [join(folder, name), join(folder, `.${name}.partial`)];
      const file = await open(partial, 'wx');
      current = file;
      paths.push(partial, path);
      return {
        // One call takes it all, so the write goes on while this thread is busy. `writeFile` would come back for each piece.
        async write(bytes) {
          for (let at = 0; at < bytes.length; ) at += (await file.write(bytes, at)).bytesWritten;
        },
        async close() {
          await file.close();
          await rename(partial, path);
        },
      };
    },
    written: async () => filesAt(folder),
    async discard() {
      await current?.close();
      for (const path of paths.toReversed()) rmSync(path, { force: true });
      if (!existed && existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    },
  };
}
