import type { FileSet } from '../io/source.ts';
import { type OpenOptions, openSavepoint, type Savepoint } from '../savepoint/savepoint.ts';
import { describedFamilies } from '../families/custom/families.ts';
import { SnapshotRegistry } from '../families/shared/registry.ts';
import type { SnapshotFamily } from '../model/snapshot.ts';
import type { Plan } from '../plan/schema.ts';

/** What a person may give beside a savepoint's files, so that more of it can be read. */
export interface Opening extends Pick<OpenOptions, 'metadata' | 'job'> {
  /** The layouts of custom serializers, from a plan. */
  readonly layouts?: Plan['serializers'];
  readonly plugins?: readonly SnapshotFamily[] | undefined;
  /** The classes that wrote it, for values that are stored without a schema. */
  readonly oldClasses?: FileSet | undefined;
}

/** The names of files that can give classes. */
export const CLASS_FILE = /\.(java|class|jar|avsc)$|(^|\/)lombok\.config$/i;

async function knowledgeFrom(files: FileSet): Promise<OpenOptions['knowledge']> {
  const [{ loadClasses }, { knowledgeOf }] = await Promise.all([
    import('../java/library.ts'),
    import('../job/decode-context.ts'),
  ]);
  const classes = await loadClasses(files);
  return (major) => knowledgeOf(classes, major);
}

export async function openAsGiven(files: FileSet, opening: Opening): Promise<Savepoint> {
  const { metadata, job, layouts = [], plugins = [], oldClasses } = opening;
  const registry = new SnapshotRegistry([...describedFamilies(layouts), ...plugins]);
  return openSavepoint(files, { metadata, job, registry, knowledge: oldClasses && (await knowledgeFrom(oldClasses)) });
}
