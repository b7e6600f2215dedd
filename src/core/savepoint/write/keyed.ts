import { InputError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { writeKeyedHeader } from '../header.ts';
import { END_OF_GROUP, ID_FOLLOWS } from '../layouts/canonical.ts';
import type { KeyGroupsHandle } from '../metadata/keyed-handle.ts';
import {
  BOUNDS_PER_ENTRY,
  type EntryBatch,
  entryCount,
  keyGroupPrefixBytes,
  LENGTH_BYTES,
  type StateReader,
} from '../part.ts';
import type { StateInfo } from '../state-info.ts';
import type { NewHandle, StreamWriter } from './stream-writer.ts';

/** Entries written, by state. */
export type CountEntries = (state: StateInfo, entries: number) => void;

export function refuseUnsplit(batch: EntryBatch, state: StateInfo): void {
  if (batch.unsplit !== undefined)
    throw new InputError(
      `The entries of the state ${state.name} cannot be told apart, so they cannot be rewritten. ${batch.unsplit}`,
    );
}

/** The batches of several parts by rising key group, each with its state. */
async function* byKeyGroup(
  readers: readonly StateReader[],
  progress: Progress,
): AsyncGenerator<readonly [StateInfo, EntryBatch]> {
  const iterators = readers.map((reader) => reader.read()[Symbol.asyncIterator]());
  const advance = async (index: number): Promise<EntryBatch | undefined> => {
    for (let next = await iterators[index]!.next(); !next.done; next = await iterators[index]!.next()) {
      await progress.advance(next.value.progress);
      if (next.value.bounds.length > 0) return next.value;
    }
    return undefined;
  };
  const heads: (EntryBatch | undefined)[] = [];
  for (const index of readers.keys()) heads.push(await advance(index));
  for (;;) {
    const groups = heads.map((head) => head?.keyGroup ?? Number.POSITIVE_INFINITY);
    const index = groups.indexOf(Math.min(...groups));
    const batch = heads[index];
    if (!batch) return;
    yield [readers[index]!.states[batch.state]!, batch];
    heads[index] = await advance(index);
  }
}

/** Whether the batch has just the room for the lengths and the key group between its keys and values. */
function isSpaced(bounds: ArrayLike<number>, beforeKey: number): boolean {
  for (let at = 0; at < bounds.length; at += BOUNDS_PER_ENTRY) {
    if (bounds[at + 2]! - bounds[at + 1]! !== LENGTH_BYTES) return false;
    if (at > 0 && bounds[at]! - bounds[at - 1]! !== beforeKey) return false;
  }
  return true;
}

/** Returns where the last key starts in `out`. A batch that is spaced as it will be stored is copied in one go. */
function writeEntries(out: ByteWriter, { input, bounds, keyGroup }: EntryBatch, prefixBytes: number): number {
  const beforeKey = LENGTH_BYTES + prefixBytes;
  const inOneGo = isSpaced(bounds, beforeKey);
  let start = out.length;
  if (inOneGo) {
    out.reserve(beforeKey);
    out.copy(input.bytes, bounds[0], bounds[bounds.length - 1]);
  }
  let keyAt = 0;
  for (let at = 0; at < bounds.length; at += BOUNDS_PER_ENTRY) {
    if (!inOneGo) {
      out.reserve(beforeKey);
      out.copyFrom(input, bounds[at]!, bounds[at + 1]!);
      out.reserve(LENGTH_BYTES);
      out.copyFrom(input, bounds[at + 2]!, bounds[at + 3]!);
    }
    const { view } = out;
    const keyLength = prefixBytes + bounds[at + 1]! - bounds[at]!;
    const valueLength = bounds[at + 3]! - bounds[at + 2]!;
    keyAt = start + LENGTH_BYTES;
    view.setInt32(start, keyLength);
    if (prefixBytes === 1) view.setUint8(keyAt, keyGroup);
    else view.setInt16(keyAt, keyGroup);
    view.setInt32(keyAt + keyLength, valueLength);
    start = keyAt + keyLength + LENGTH_BYTES + valueLength;
  }
  return keyAt;
}

/** Writes the keyed parts of one subtask as one uncompressed canonical stream. See layouts/canonical.ts. */
export async function writeKeyed(
  stream: StreamWriter,
  readers: readonly StateReader[],
  maxParallelism: number,
  progress: Progress,
  count: CountEntries,
): Promise<NewHandle<KeyGroupsHandle>> {
  const { out } = stream;
  const keyGroups = readers[0]!.keyGroups!;
  const states = [...new Map(readers.flatMap((reader) => reader.states).map((info) => [info.name, info])).values()];
  const ids = new Map(states.map(({ name }, id) => [name, id]));
  const offsets = Array.from({ length: keyGroups.count }, () => 0);
  const prefixBytes = keyGroupPrefixBytes(maxParallelism);
  writeKeyedHeader(out, readers[0]!.key!, states);

  // The last entry stays in the buffer, because what follows it is marked in its key.
  let last: { keyGroup: number; id: number; keyAt: number } | undefined;
  const follow = (id: number): void => {
    if (!last) return;
    out.bytes[last.keyAt]! |= ID_FOLLOWS;
    out.i16(id);
  };

  for await (const [state, batch] of byKeyGroup(readers, progress)) {
    refuseUnsplit(batch, state);
    const { keyGroup } = batch;
    const id = ids.get(state.name)!;
    if (keyGroup !== last?.keyGroup) {
      if (offsets[keyGroup - keyGroups.first] !== 0)
        throw new InputError(`Key group ${keyGroup} came out of order, or is not this subtask's.`);
      follow(END_OF_GROUP);
      offsets[keyGroup - keyGroups.first] = stream.offset;
      out.i16(id);
    } else if (id !== last.id) {
      follow(id);
    }
    const keyAt = writeEntries(out, batch, prefixBytes);
    count(state, entryCount(batch));
    last = { keyGroup, id, keyAt: keyAt - (await stream.flush(keyAt)) };
  }
  follow(END_OF_GROUP);
  return { kind: 'key-groups', canonical: true, keyGroups, offsets, stream: await stream.close() };
}
