import { ExplorerError, InputError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import type { Sink } from '../../io/sink.ts';
import { sizeOf } from '../../io/sum.ts';
import type { DecodeContext } from '../../model/snapshot.ts';
import type { KeyedHandle } from '../metadata/keyed-handle.ts';
import {
  type ChannelHandle,
  METADATA_FILE,
  type OperatorState,
  type OperatorStateHandle,
  type SubtaskState,
} from '../metadata/model.ts';
import type { StreamHandle } from '../metadata/stream-handle.ts';
import { writeMetadata } from '../metadata/write.ts';
import type { StateReader } from '../part.ts';
import { type Operator, openSavepoint, readersOf, type Savepoint, type Subtask, totalSize } from '../savepoint.ts';
import { countEntries, EntryCounts } from './entry-counts.ts';
import { type CountEntries, writeKeyed } from './keyed.ts';
import { writeOperatorState } from './operator-state.ts';
import { StreamStore } from './stream-writer.ts';

export interface WriteOptions {
  /** Of `_metadata`. */
  readonly version: number;
  /** What the result is read back with. */
  readonly decoding: DecodeContext;
  /** Operators whose heap snapshots are copied as they are, because their entries cannot be told apart. */
  readonly keptNative: ReadonlySet<string>;
  /** Compressed operator state is written anew, as Flink 1.18 cannot read that of later versions. */
  readonly unpacksOperatorState?: boolean;
  /** Called when all state is written and `_metadata` is not. It may still refuse. */
  readonly beforeMetadata: () => void | Promise<void>;
}

export interface Written {
  readonly entries: number;
  readonly files: number;
  readonly bytes: number;
}

class SavepointWriter {
  readonly counts = new EntryCounts();
  private readonly streams: StreamStore;
  /** The channels of a subtask share one file. */
  private readonly channelFiles = new Map<string, StreamHandle>();

  constructor(
    private readonly savepoint: Savepoint,
    sink: Sink,
    private readonly options: WriteOptions,
    private readonly progress: Progress,
  ) {
    this.streams = new StreamStore(sink, progress);
  }

  async operator(operator: Operator): Promise<OperatorState> {
    const subtasks: SubtaskState[] = [];
    for (const subtask of operator.subtasks) subtasks.push(await this.subtask(operator, subtask));
    const stored = operator.coordinator;
    const data = stored && this.savepoint.files.open(stored);
    const coordinator =
      data && stored.kind !== 'inline'
        ? ({ kind: 'inline', name: `${operator.id}-coordinator`, size: data.size, data } as const)
        : stored;
    return { ...operator, coordinator, subtasks };
  }

  private async subtask(operator: Operator, subtask: Subtask): Promise<SubtaskState> {
    const name = `${operator.id}-${subtask.index}`;
    const count = this.counts.of(operator.id, subtask.index);
    const native = this.options.keptNative.has(operator.id);
    return {
      ...subtask,
      managedKeyed: await (native
        ? this.copyKeyed(`${name}-keyed`, subtask.managedKeyed)
        : this.keyed(`${name}-keyed`, operator, subtask, count)),
      rawKeyed:
        subtask.readers.rawKeyed && !native ? undefined : await this.copyKeyed(`${name}-raw-keyed`, subtask.rawKeyed),
      managedOperator: await this.operatorState(`${name}-operator`, subtask, count),
      rawOperator: await this.copy(`${name}-raw-operator`, subtask.rawOperator),
      inputChannels: await this.channels(name, subtask.inputChannels),
      outputChannels: await this.channels(name, subtask.outputChannels),
    };
  }

  private async keyed(
    name: string,
    operator: Operator,
    { readers, managedKeyed }: Subtask,
    count: CountEntries,
  ): Promise<KeyedHandle | undefined> {
    const keyed = [readers.managedKeyed, readers.rawKeyed].filter(
      (reader): reader is StateReader => reader !== undefined,
    );
    if (keyed.length === 1 && keyed[0]!.layout === 'canonical' && managedKeyed?.kind === 'key-groups') {
      await this.countStored(keyed[0]!, count);
      return this.copy(name, { ...managedKeyed, canonical: true });
    }
    const held = keyed.filter((reader) => reader.states.length > 0);
    if (held.length > 0)
      return writeKeyed(this.streams.create(name), held, operator.maxParallelism, this.progress, count);
    for (const reader of keyed) await countEntries(reader, count, this.progress);
    return undefined;
  }

  private async operatorState(
    name: string,
    { readers, managedOperator }: Subtask,
    count: CountEntries,
  ): Promise<OperatorStateHandle | undefined> {
    const reader = readers.managedOperator;
    if (!reader) return undefined;
    if (
      reader.layout !== 'operator' ||
      reader.defect !== undefined ||
      (reader.snappy && this.options.unpacksOperatorState)
    )
      return writeOperatorState(this.streams.create(name), reader, this.progress, count);
    await this.countStored(reader, count);
    return this.copy(name, managedOperator);
  }

  /** Reading what is copied also finds damage in it. The copy accounts for the progress. */
  private countStored(reader: StateReader, count: CountEntries): Promise<void> {
    return countEntries(reader, count, { begin: () => {}, advance: () => this.progress.advance(0) });
  }

  private async copy<Handle extends { readonly stream: StreamHandle }>(
    name: string,
    handle: Handle | undefined,
  ): Promise<Handle | undefined> {
    return (
      handle && {
        ...handle,
        stream: await this.streams.copy(name, handle.stream, this.savepoint.files.open(handle.stream)),
      }
    );
  }

  private copyKeyed(name: string, handle: KeyedHandle | undefined): Promise<KeyedHandle | undefined> {
    if (handle && handle.kind !== 'key-groups')
      throw new InputError(`The keyed state of ${name} is in a form that cannot be copied.`);
    return this.copy(name, handle);
  }

  private async channels(name: string, handles: readonly ChannelHandle[]): Promise<ChannelHandle[]> {
    const copies: ChannelHandle[] = [];
    for (const handle of handles) {
      const id = handle.stream.kind === 'inline' ? undefined : JSON.stringify(handle.stream);
      if (id !== undefined && !this.channelFiles.has(id)) {
        this.channelFiles.set(id, (await this.copy(`${name}-in-flight-${this.channelFiles.size}`, handle))!.stream);
      }
      copies.push(id === undefined ? handle : { ...handle, stream: this.channelFiles.get(id)! });
    }
    return copies;
  }
}

async function readBack(
  sink: Sink,
  savepoint: Savepoint,
  written: EntryCounts,
  options: WriteOptions,
  progress: Progress,
): Promise<Written> {
  const files = await sink.written();
  const result = await openSavepoint(files, { registry: savepoint.registry, decoding: options.decoding, progress });
  if (result.problems[0])
    throw new ExplorerError(`The new savepoint cannot be read back: ${result.problems[0].message}`);
  progress.begin('Reading the result back', totalSize(result));
  const found = new EntryCounts();
  for (const operator of result.operators) {
    for (const subtask of operator.subtasks) {
      const readers = readersOf(subtask).filter((reader) => !(reader.key && options.keptNative.has(operator.id)));
      for (const reader of readers) await countEntries(reader, found.of(operator.id, subtask.index), progress);
    }
  }
  written.expectSame(found);
  return { entries: found.total, files: files.length, bytes: sizeOf(files) };
}

/**
 * Writes a self-contained savepoint, `_metadata` last, and reads it back. Parts that are canonical and untouched are
 * copied. If anything fails, all that was written is discarded.
 */
export async function writeSavepoint(
  savepoint: Savepoint,
  sink: Sink,
  options: WriteOptions,
  progress: Progress,
): Promise<Written> {
  try {
    progress.begin('Writing state', totalSize(savepoint));
    const writer = new SavepointWriter(savepoint, sink, options, progress);
    const operators: OperatorState[] = [];
    for (const operator of savepoint.operators) operators.push(await writer.operator(operator));
    await savepoint.files.verify(progress);
    await options.beforeMetadata();

    // The trailer says what kind of snapshot this is, which no longer holds once its layout is another.
    const wasCanonical = savepoint.metadata.operators.every(({ subtasks }) =>
      subtasks.every(
        ({ managedKeyed }) => !managedKeyed || (managedKeyed.kind === 'key-groups' && managedKeyed.canonical),
      ),
    );
    const trailer = wasCanonical ? savepoint.metadata.trailer : new Uint8Array(0);
    const file = await sink.create(METADATA_FILE);
    await writeMetadata(file, { ...savepoint.metadata, version: options.version, operators, trailer }, progress);
    await file.close();
    return await readBack(sink, savepoint, writer.counts, options, progress);
  } catch (error) {
    await sink.discard();
    throw error;
  }
}
