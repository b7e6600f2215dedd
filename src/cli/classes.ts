import { statSync } from 'node:fs';
import { InputError } from '../core/bytes/errors.ts';
import type { FileSet } from '../core/bytes/source.ts';
import { CLASS_FILE } from '../core/evolution/opening.ts';
import { filesAt } from './node-files.ts';

/** The files that `--classes` names: each path is a source, class, jar or Avro schema file, or a folder of those. */
export function readClassFiles(paths: readonly string[]): FileSet {
  return paths.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new InputError(`${path} does not exist.`);
    const files = filesAt(path, path.replaceAll('\\', '/').replace(/\/+$/, '')).filter(({ name }) =>
      CLASS_FILE.test(name),
    );
    if (files.length > 0) return files;
    throw new InputError(`${path} ${stats.isDirectory() ? 'holds no' : 'is not a'} .java, .class, .jar or .avsc file.`);
  });
}
