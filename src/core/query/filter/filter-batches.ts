import type { DecodeContext } from '../../model/snapshot.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../../savepoint/part.ts';
import type { State, SubtaskStateView } from '../../savepoint/savepoint.ts';
import type { TaskRunner } from '../../savepoint/shared-work.ts';
import { compileFilter, type EntryFilter, type EntryTest } from './filter.ts';

/** The indexes of a batch's entries that pass. */
export interface Passed {
  readonly indexes: Int32Array;
}

export function batchFilterOf(
  view: SubtaskStateView,
  test: EntryTest,
  decoding: DecodeContext,
): (batch: EntryBatch) => Passed {
  const codec = new EntryCodec(view.info.kind, view.schema, decoding);
  return (batch) => {
    const indexes: number[] = [];
    for (let index = 0, count = entryCount(batch); index < count; index++)
      if (test({ view, codec, batch, index })) indexes.push(index);
    return { indexes: new Int32Array(indexes) };
  };
}

export const filterRunner: TaskRunner<EntryFilter, Passed> = async ({ decoding }, { settings }) => {
  const tests = new Map<State, EntryTest>();
  return (selected, view) => {
    const test = tests.get(selected.state) ?? compileFilter(selected, settings, decoding).test!;
    tests.set(selected.state, test);
    return batchFilterOf(view, test, decoding);
  };
};
