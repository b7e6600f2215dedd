import { FamilyRegistry } from '../../src/core/families/evolution/family.ts';
import { FAMILIES } from '../../src/core/families/families.ts';
import type { FileSet } from '../../src/core/io/source.ts';
import type { ClassLibrary } from '../../src/core/java/model.ts';
import { decodeContextOf } from '../../src/core/job/decode-context.ts';
import type { SnapshotFamily } from '../../src/core/model/snapshot.ts';
import { openSavepoint, type SavepointOptions } from '../../src/core/savepoint/savepoint.ts';

// The core is handed its families. These hand it the built-in ones.

export const builtInRegistry = (plugins: readonly SnapshotFamily[] = []) => new FamilyRegistry(FAMILIES, plugins);

export const evolutions = await builtInRegistry().evolutions();

export const openFiles = (files: FileSet, options?: Partial<SavepointOptions>) =>
  openSavepoint(files, { ...options, registry: options?.registry ?? builtInRegistry() });

export const decodingWith = (oldClasses: ClassLibrary, flinkMajor: 1 | 2) =>
  decodeContextOf(oldClasses, flinkMajor, evolutions);
