import { ExplorerError } from '../io/errors.ts';
import { type Progress, unwatched } from '../io/progress.ts';
import { type ByteSource, type FileSet, readRange, sizeOf } from '../io/source.ts';
import { FileResolver, findMetadata, folderOf, MissingFileError, ofAnySize } from './file-resolver.ts';
import type { KeyedHandle } from './metadata/keyed-handle.ts';
import { type Metadata, METADATA_MAGIC, type SubtaskState } from './metadata/model.ts';
import { readMetadata } from './metadata/read.ts';
import type { FileHandle, SegmentHandle, StreamHandle } from './metadata/stream-handle.ts';

/** A savepoint or checkpoint among the files. */
export interface SavepointChoice {
  /** For `OpenOptions.metadata`. */
  readonly metadata: ByteSource;
  /** Empty for a `_metadata` given alone. */
  readonly folder: string;
  /** Absent if the file does not start as a `_metadata` does. */
  readonly checkpointId: bigint | undefined;
}

const METADATA_HEAD_BYTES = 16;

/** What there is to choose from, the highest id first. Only the first bytes of each `_metadata` are read. */
export async function listSavepoints(files: FileSet): Promise<SavepointChoice[]> {
  const choices: SavepointChoice[] = [];
  for (const metadata of findMetadata(files)) {
    const head = metadata.size < METADATA_HEAD_BYTES ? undefined : await readRange(metadata, 0, METADATA_HEAD_BYTES);
    const checkpointId = head?.i32() === METADATA_MAGIC ? head.view.getBigInt64(8) : undefined;
    choices.push({ metadata, folder: folderOf(metadata.name).slice(0, -1), checkpointId });
  }
  return choices.sort((left, right) => Number((right.checkpointId ?? -1n) - (left.checkpointId ?? -1n)));
}

export interface FileOwner {
  readonly operator: string;
  /** Absent for the coordinator. */
  readonly subtask: number | undefined;
  /** What the bytes are, in words: `keyed state`, `keyed state (000012.sst)`, `in-flight data`. */
  readonly holds: string;
  readonly size: number;
}

export interface ReferencedFile {
  /** As `_metadata` has it. */
  readonly path: string;
  /** The bytes that are referred to. Of a merged file, that may be less than all. */
  readonly size: number;
  readonly owners: readonly FileOwner[];
  readonly status: 'found' | 'missing' | 'unusable';
  /** The name of the file given that it was matched to. */
  readonly file: string | undefined;
  /** Why it is unusable: its size is wrong, or two files match. */
  readonly problem: string | undefined;
}

export interface OtherFile {
  readonly name: string;
  readonly size: number;
  /** The folders of the other savepoints or checkpoints that need it. If empty, no readable one among the files does. */
  readonly neededBy: readonly string[];
}

/** Plain data, so it can cross threads. */
export interface FileList {
  readonly referenced: readonly ReferencedFile[];
  /** The files given that this savepoint does not refer to. */
  readonly others: readonly OtherFile[];
  /** The bytes of state that lie inside `_metadata`. */
  readonly inlineBytes: number;
}

type Use = readonly [stream: StreamHandle | undefined, holds: string];

function keyedUses(handle: KeyedHandle | undefined, holds: string): Use[] {
  if (!handle) return [];
  switch (handle.kind) {
    case 'files':
      return [
        [handle.header, `${holds} (header)`],
        ...[...handle.shared, ...handle.private].map(
          ({ stream, localName }): Use => [stream, `${holds} (${localName})`],
        ),
      ];
    case 'changelog':
      return [
        ...handle.materialized.flatMap((inner) => keyedUses(inner, holds)),
        ...handle.changes.flatMap((inner) => keyedUses(inner, 'changelog')),
      ];
    case 'changes':
      return handle.files.map(({ stream }) => [ofAnySize(stream), holds]);
    case 'key-groups':
      return [[handle.stream, holds]];
  }
}

function usesOf(subtask: SubtaskState): Use[] {
  const channels = new Map(
    [...subtask.inputChannels, ...subtask.outputChannels].map(({ stream }) => [identityOf(stream), stream]),
  );
  return [
    ...keyedUses(subtask.managedKeyed, 'keyed state'),
    ...keyedUses(subtask.rawKeyed, 'raw keyed state'),
    [subtask.managedOperator?.stream, 'operator state'],
    [subtask.rawOperator?.stream, 'raw operator state'],
    ...[...channels.values()].map((stream): Use => [stream, 'in-flight data']),
  ];
}

/** The same for handles of the same bytes. */
function identityOf(stream: StreamHandle): string {
  if (stream.kind === 'empty') return '';
  if (stream.kind === 'inline') return `inline ${stream.name}`;
  return stream.kind === 'segment' ? `${stream.start} ${stream.path}` : `file ${stream.path}`;
}

function* streamsOf({ operators }: Metadata): Generator<readonly [StreamHandle, FileOwner]> {
  for (const { id: operator, coordinator, subtasks } of operators) {
    if (coordinator)
      yield [coordinator, { operator, subtask: undefined, holds: 'coordinator', size: coordinator.size }];
    for (const subtask of subtasks) {
      for (const [stream, holds] of usesOf(subtask))
        if (stream) yield [stream, { operator, subtask: subtask.index, holds, size: stream.size }];
    }
  }
}

function statusOf(
  files: FileResolver,
  handles: readonly (FileHandle | SegmentHandle)[],
): Pick<ReferencedFile, 'status' | 'file' | 'problem'> {
  const file = files.candidates(handles[0]!)[0]?.name;
  try {
    for (const handle of handles) files.open(handle);
    return { status: 'found', file, problem: undefined };
  } catch (error) {
    if (error instanceof MissingFileError) return { status: 'missing', file, problem: undefined };
    if (error instanceof ExplorerError) return { status: 'unusable', file, problem: error.message };
    throw error;
  }
}

function referencedFiles(metadata: Metadata, files: FileResolver): ReferencedFile[] {
  const byPath = new Map<string, { handles: Map<string, FileHandle | SegmentHandle>; owners: FileOwner[] }>();
  for (const [stream, owner] of streamsOf(metadata)) {
    if (!('path' in stream)) continue;
    if (!byPath.has(stream.path)) byPath.set(stream.path, { handles: new Map(), owners: [] });
    byPath.get(stream.path)!.handles.set(identityOf(stream), stream);
    byPath.get(stream.path)!.owners.push(owner);
  }
  return [...byPath].map(([path, { handles, owners }]) => {
    const distinct = [...handles.values()];
    return { path, size: sizeOf(distinct), owners, ...statusOf(files, distinct) };
  });
}

/** By file name, the folders of the other savepoints that need the file. One that cannot be read needs only its `_metadata`. */
async function needsOfOthers(
  { files, metadata: own }: FileResolver,
  progress: Progress,
): Promise<Map<string, string[]>> {
  const needs = new Map<string, string[]>();
  for (const { metadata, folder } of await listSavepoints(files)) {
    if (metadata.name === own.name) continue;
    const names: (string | undefined)[] = [metadata.name];
    try {
      const referenced = referencedFiles(await readMetadata(metadata, progress), new FileResolver(files, metadata));
      for (const { file } of referenced) names.push(file);
    } catch (error) {
      if (!(error instanceof ExplorerError)) throw error;
    }
    for (const name of names) if (name !== undefined) needs.set(name, [...(needs.get(name) ?? []), folder]);
  }
  return needs;
}

export async function listFiles(
  { metadata, files }: { readonly metadata: Metadata; readonly files: FileResolver },
  progress: Progress = unwatched,
): Promise<FileList> {
  const referenced = referencedFiles(metadata, files);
  const used = new Set([files.metadata.name, ...referenced.map(({ file }) => file)]);
  const needs = await needsOfOthers(files, progress);
  const others = files.files
    .filter(({ name }) => !used.has(name))
    .map(({ name, size }) => ({ name, size, neededBy: needs.get(name) ?? [] }));
  let inlineBytes = 0;
  for (const [stream] of streamsOf(metadata)) if (stream.kind === 'inline') inlineBytes += stream.size;
  return { referenced, others, inlineBytes };
}
