import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../core/io/errors.ts';
import { memorySource, readText } from '../core/io/source.ts';
import { familiesOf } from '../core/families/custom/plugin.ts';
import type { SnapshotFamily } from '../core/model/snapshot.ts';

/** Runs the modules that `--plugin` names. Each is handed what it needs, so it imports nothing of this package. */
export async function loadPlugins(paths: readonly string[] = []): Promise<SnapshotFamily[]> {
  const families: SnapshotFamily[] = [];
  for (const path of paths) {
    try {
      // Node would read other encodings too, and change their letters.
      await readText(memorySource(path, readFileSync(path)));
      const { default: plugin } = (await import(pathToFileURL(resolve(path)).href)) as { default: unknown };
      families.push(...familiesOf(plugin));
    } catch (error) {
      throw new InputError(
        `The plugin ${path} cannot be loaded: ${error instanceof Error ? error.message : String(error)}`,
      );
    }
  }
  return families;
}
