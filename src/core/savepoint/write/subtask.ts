import { InputError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import type { Sink } from '../../io/sink.ts';
import type { KeyedHandle, KeyGroupsHandle } from '../metadata/keyed-handle.ts';
import type { OperatorStateHandle } from '../metadata/model.ts';
import type { InlineHandle, StreamHandle } from '../metadata/stream-handle.ts';
import type { StateReader } from '../part.ts';
import type { Operator, Savepoint, Subtask } from '../savepoint.ts';
import { countInto, countEntries, type EntryCounts } from './entry-counts.ts';
import { writeKeyed } from './keyed.ts';
import { writeOperatorState } from './operator-state.ts';
import { type NewHandle, type NewStream, StreamStore } from './stream-writer.ts';

/** A file of records in flight. The channels of one or more subtasks share it. */
export interface InFlightFile {
  readonly name: string;
  readonly stored: Exclude<StreamHandle, InlineHandle>;
}

/** What there is to write for one subtask, as JSON. It depends on no other subtask's writing. */
export interface SubtaskWork {
  /** Its heap snapshot is copied as it is, because its entries cannot be told apart. */
  readonly keepsLayout: boolean;
  /** Compressed operator state is written anew, as Flink 1.18 cannot read that of later versions. */
  readonly unpacksOperatorState: boolean;
  /** How many bytes of new streams it may put into `_metadata`. */
  readonly inlineBytes: number;
  readonly inFlight: readonly InFlightFile[];
}

/** What was written for one subtask, as JSON. */
export interface WrittenSubtask {
  readonly managedKeyed?: NewHandle<KeyGroupsHandle> | undefined;
  readonly rawKeyed?: NewHandle<KeyGroupsHandle> | undefined;
  readonly managedOperator?: NewHandle<OperatorStateHandle> | undefined;
  readonly rawOperator?: NewHandle<OperatorStateHandle> | undefined;
  readonly inFlight: readonly (InFlightFile & { readonly stream: NewStream })[];
  readonly entries: EntryCounts;
}

/** Writes a subtask's streams. Those that are canonical and untouched are copied. */
export async function writeSubtask(
  { files }: Savepoint,
  operator: Operator,
  subtask: Subtask,
  work: SubtaskWork,
  sink: Sink,
  progress: Progress,
): Promise<WrittenSubtask> {
  const streams = new StreamStore(sink, work.inlineBytes, progress);
  const prefix = `${operator.id}-${subtask.index}`;
  const entries: EntryCounts = {};
  const count = countInto(entries);

  async function copy<Handle extends { readonly stream: StreamHandle }>(
    name: string,
    handle: Handle | undefined,
  ): Promise<NewHandle<Handle> | undefined> {
    return handle && { ...handle, stream: await streams.copy(name, handle.stream, files) };
  }

  function copyKeyed(name: string, handle: KeyedHandle | undefined): Promise<NewHandle<KeyGroupsHandle> | undefined> {
    if (handle && handle.kind !== 'key-groups')
      throw new InputError(`The keyed state of ${name} is in a form that cannot be copied.`);
    return copy(name, handle);
  }

  // Reading what is copied also finds damage in it. The copy accounts for the progress.
  const countStored = (reader: StateReader): Promise<void> =>
    countEntries(reader, count, { begin: () => {}, advance: () => progress.advance(0) });

  async function keyed(name: string): Promise<NewHandle<KeyGroupsHandle> | undefined> {
    const { readers, managedKeyed } = subtask;
    if (work.keepsLayout) return copyKeyed(name, managedKeyed);
    const stored = [readers.managedKeyed, readers.rawKeyed].filter((reader) => reader !== undefined);
    if (stored.length === 1 && stored[0]!.layout === 'canonical' && managedKeyed?.kind === 'key-groups') {
      await countStored(stored[0]!);
      return copy(name, { ...managedKeyed, canonical: true });
    }
    const held = stored.filter((reader) => reader.states.length > 0);
    if (held.length > 0) return writeKeyed(streams.create(name), held, operator.maxParallelism, progress, count);
    for (const reader of stored) await countEntries(reader, count, progress);
    return undefined;
  }

  async function operatorState(name: string): Promise<NewHandle<OperatorStateHandle> | undefined> {
    const reader = subtask.readers.managedOperator;
    if (!reader) return undefined;
    if (reader.layout !== 'operator' || reader.defect !== undefined || (reader.snappy && work.unpacksOperatorState))
      return writeOperatorState(streams.create(name), reader, progress, count);
    await countStored(reader);
    return copy(name, subtask.managedOperator);
  }

  const timersJoinKeyed = subtask.readers.rawKeyed && !work.keepsLayout;
  const handles = {
    managedKeyed: await keyed(`${prefix}-keyed`),
    rawKeyed: timersJoinKeyed ? undefined : await copyKeyed(`${prefix}-raw-keyed`, subtask.rawKeyed),
    managedOperator: await operatorState(`${prefix}-operator`),
    rawOperator: await copy(`${prefix}-raw-operator`, subtask.rawOperator),
  };
  const inFlight = [];
  for (const file of work.inFlight)
    inFlight.push({ ...file, stream: await streams.copy(file.name, file.stored, files) });
  return { ...handles, inFlight, entries };
}
