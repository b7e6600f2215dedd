import { isLitter } from '../../core/io/archive/entry-name.ts';
import { InputError } from '../../core/io/errors.ts';
import type { Progress } from '../../core/io/progress.ts';
import type { FileSet } from '../../core/io/source.ts';
import { CLASS_FILE, openAsGiven } from '../../core/api/open.ts';
import type { Plan } from '../../core/plan/schema.ts';
import { defaultThreads, withPool } from '../../core/api/pool/pool.ts';
import { type Overview, overviewOf } from '../../core/query/overview.ts';
import { type FileList, listFiles, listSavepoints } from '../../core/savepoint/file-list.ts';
import type { Savepoint } from '../../core/savepoint/savepoint.ts';
import { fileSource, forgetArchives, savepointFiles } from '../files.ts';
import type { PickedFile } from '../picked-file.ts';
import { currentSavepoint, setCurrentSavepoint } from '../session.ts';
import { startThread } from '../threads.ts';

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

interface Opened {
  readonly choices: readonly MetadataChoice[];
  /** Absent until one of several choices is named. */
  readonly savepoint?: Savepoint;
}

function classFilesOf(picked: readonly PickedFile[] = []): FileSet | undefined {
  if (picked.length === 0) return undefined;
  const files = picked.filter(({ path }) => CLASS_FILE.test(path) && !isLitter(path)).map(fileSource);
  if (files.length === 0) throw new InputError('There is no .java, .class, .jar or .avsc file among those given.');
  return files;
}

export async function openSource(progress: Progress, source: Source): Promise<Opened> {
  const files = await savepointFiles(progress, source.files);
  const found = await listSavepoints(files);
  const choices = found.map(({ metadata, checkpointId }) => ({ path: metadata.name, checkpointId }));
  const metadata = found.find((choice) => choice.metadata.name === source.metadata)?.metadata;
  if (found.length > 1 && !metadata) return { choices };
  const opening = { metadata, layouts: source.serializers, oldClasses: classFilesOf(source.classes), progress };
  const threads = defaultThreads(navigator.hardwareConcurrency) - 1;
  const savepoint = withPool(await openAsGiven(files, opening), files, opening, { threads, start: startThread });
  return { choices, savepoint };
}

export const openCalls = {
  /** If it fails or there is a choice to make, the savepoint that was open stays open. */
  async open(progress: Progress, source: Source): Promise<{ choices: readonly MetadataChoice[]; overview?: Overview }> {
    const { choices, savepoint } = await openSource(progress, source);
    if (!savepoint) return { choices };
    const overview = overviewOf(savepoint);
    await progress.advance(0);
    setCurrentSavepoint(savepoint);
    await forgetArchives(source.files);
    return { choices, overview };
  },

  close(_progress: Progress): Promise<void> {
    setCurrentSavepoint(undefined);
    return forgetArchives([]);
  },

  listFiles(progress: Progress): Promise<FileList> {
    return listFiles(currentSavepoint(), progress);
  },
};
