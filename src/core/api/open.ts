import { describedFamilies } from '../families/custom/described.ts';
import { SnapshotRegistry } from '../families/shared/registry.ts';
import type { FileSet } from '../io/source.ts';
import type { SnapshotFamily } from '../model/snapshot.ts';
import type { Plan } from '../plan/schema.ts';
import { openSavepoint, type Savepoint, type SavepointOptions } from '../savepoint/savepoint.ts';

/** What a person may give beside a savepoint's files, so that more of it can be read. */
export interface OpenOptions extends Pick<SavepointOptions, 'metadata' | 'progress'> {
  /** The layouts of custom serializers, from a plan. */
  readonly layouts?: Plan['serializers'];
  readonly plugins?: readonly SnapshotFamily[] | undefined;
  /** The classes that wrote it, for values that are stored without a schema. */
  readonly oldClasses?: FileSet | undefined;
}

/** The names of files that can give classes. */
export const CLASS_FILE = /\.(java|class|jar|avsc)$|(^|\/)lombok\.config$/i;

async function decodeContextFrom(files: FileSet): Promise<SavepointOptions['decoding']> {
  const [{ loadClasses }, { decodeContextOf }] = await Promise.all([
    import('../java/library.ts'),
    import('../job/decode-context.ts'),
  ]);
  const classes = await loadClasses(files);
  return (major) => decodeContextOf(classes, major);
}

export async function openAsGiven(files: FileSet, opening: OpenOptions): Promise<Savepoint> {
  const { metadata, progress, layouts = [], plugins = [], oldClasses } = opening;
  const registry = new SnapshotRegistry([...describedFamilies(layouts), ...plugins]);
  return openSavepoint(files, {
    metadata,
    progress,
    registry,
    decoding: oldClasses && (await decodeContextFrom(oldClasses)),
  });
}
