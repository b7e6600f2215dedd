import type { Progress } from '../../io/progress.ts';
import { sumOf } from '../../io/source.ts';
import type { OperatorStateKind } from '../../model/state-schema.ts';
import { keyBytes, valueBytes } from '../batch-builder.ts';
import { writeOperatorHeader } from '../header.ts';
import type { OperatorStateHandle } from '../metadata/model.ts';
import { type EntryBatch, entryCount, type StateReader } from '../part.ts';
import { type CountEntries, refuseUnsplit } from './keyed.ts';
import type { NewHandle, StreamWriter } from './stream-writer.ts';

/** Writes managed operator state, uncompressed. See layouts/operator-state.ts. */
export async function writeOperatorState(
  stream: StreamWriter,
  reader: StateReader,
  progress: Progress,
  count: CountEntries,
): Promise<NewHandle<OperatorStateHandle>> {
  const { out } = stream;
  writeOperatorHeader(out, reader.states);
  const offsets = reader.states.map((): number[] => []);
  // A broadcast map starts with its size, so it waits whole, as it did in the memory of every subtask.
  const maps = reader.states.map((): EntryBatch[] => []);
  const writeEntry = (batch: EntryBatch, index: number): void => {
    out.copy(keyBytes(batch, index));
    out.copy(valueBytes(batch, index));
  };

  for await (const batch of reader.read()) {
    await progress.advance(batch.progress);
    if (batch.bounds.length === 0) continue;
    const state = reader.states[batch.state]!;
    count(state, entryCount(batch));
    if (state.kind === 'broadcast') {
      maps[batch.state]!.push(batch);
      continue;
    }
    refuseUnsplit(batch, state);
    for (let index = 0; index < entryCount(batch); index++) {
      offsets[batch.state]!.push(stream.offset);
      writeEntry(batch, index);
    }
    await stream.flush();
  }

  for (const [state, batches] of maps.entries()) {
    if (reader.states[state]!.kind !== 'broadcast') continue;
    offsets[state]!.push(stream.offset);
    if (batches[0]?.unsplit === undefined) out.i32(sumOf(batches.map(entryCount)));
    for (const batch of batches) for (let index = 0; index < entryCount(batch); index++) writeEntry(batch, index);
    await stream.flush();
  }
  const states = reader.states.map(({ name, kind }, index) => ({
    name,
    kind: kind as OperatorStateKind,
    offsets: offsets[index]!,
  }));
  return { states, stream: await stream.close() };
}
