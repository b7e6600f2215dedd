import { isLitter } from '../../core/bytes/archive/entry-name.ts';
import { InputError } from '../../core/bytes/errors.ts';
import type { Job } from '../../core/bytes/job.ts';
import type { Plan } from '../../core/evolution/plan/schema.ts';
import { type Overview, overviewOf } from '../../core/query/overview.ts';
import { type FileList, listFiles, listSavepoints } from '../../core/savepoint/file-list.ts';
import { type OpenOptions, openSavepoint, type Savepoint } from '../../core/savepoint/savepoint.ts';
import { describedFamilies } from '../../core/serializers/described/families.ts';
import { SnapshotRegistry } from '../../core/serializers/registry.ts';
import { fileSource, forgetArchives, savepointFiles } from '../files.ts';
import type { PickedFile } from '../picked-file.ts';
import { currentSavepoint, setCurrentSavepoint } from '../session.ts';

/** All that is needed to open a savepoint, again if need be. */
export interface Source {
  readonly files: readonly PickedFile[];
  /** The path of the `_metadata` to open, where there are several. */
  readonly metadata?: string | undefined;
  /** The classes that wrote it, for values that are stored without a schema. */
  readonly classes?: readonly PickedFile[] | undefined;
  /** The layouts of custom serializers, from a plan. */
  readonly serializers?: Plan['serializers'];
}

export interface MetadataChoice {
  readonly path: string;
  readonly checkpointId: bigint | undefined;
}

export interface Opening {
  readonly choices: readonly MetadataChoice[];
  /** Absent until one of several choices is named. */
  readonly savepoint?: Savepoint;
}

const CLASS_FILE = /\.(java|class|jar|avsc)$/i;

async function knowledgeFrom(picked: readonly PickedFile[] = []): Promise<OpenOptions['knowledge']> {
  if (picked.length === 0) return undefined;
  const files = picked.filter(({ path }) => CLASS_FILE.test(path) && !isLitter(path)).map(fileSource);
  if (files.length === 0) throw new InputError('There is no .java, .class, .jar or .avsc file among those given.');
  const [{ loadClasses }, { knowledgeOf }] = await Promise.all([
    import('../../core/java/library.ts'),
    import('../../core/evolution/extraction/knowledge.ts'),
  ]);
  const classes = await loadClasses(files);
  return (major) => knowledgeOf(classes, major);
}

export async function openSource(job: Job, source: Source): Promise<Opening> {
  const files = await savepointFiles(job, source.files);
  const found = await listSavepoints(files);
  const choices = found.map(({ metadata, checkpointId }) => ({ path: metadata.name, checkpointId }));
  const metadata = found.find((choice) => choice.metadata.name === source.metadata)?.metadata;
  if (found.length > 1 && !metadata) return { choices };
  const registry = new SnapshotRegistry(describedFamilies(source.serializers ?? []));
  const knowledge = await knowledgeFrom(source.classes);
  return { choices, savepoint: await openSavepoint(files, { metadata, registry, knowledge, job }) };
}

export const openCalls = {
  /** If it fails or there is a choice to make, the savepoint that was open stays open. */
  async open(job: Job, source: Source): Promise<{ choices: readonly MetadataChoice[]; overview?: Overview }> {
    const { choices, savepoint } = await openSource(job, source);
    if (!savepoint) return { choices };
    const overview = overviewOf(savepoint);
    await job.advance(0);
    setCurrentSavepoint(savepoint);
    await forgetArchives(source.files);
    return { choices, overview };
  },

  close(_job: Job): Promise<void> {
    setCurrentSavepoint(undefined);
    return forgetArchives([]);
  },

  listFiles(job: Job): Promise<FileList> {
    return listFiles(currentSavepoint(), job);
  },
};
