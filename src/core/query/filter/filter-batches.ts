import { settle } from '../../io/pending.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../../savepoint/part.ts';
import type { State, StatePiece } from '../../savepoint/savepoint.ts';
import type { TaskRunner } from '../../savepoint/shared-work.ts';
import type { Knowledge } from '../../model/snapshot.ts';
import { compileFilter, type EntryFilter } from './filter.ts';
import type { EntryTest } from './selection.ts';

/** The indexes of a batch's entries that pass. */
export interface Passed {
  readonly indexes: Int32Array;
}

export function sieveOf(
  piece: StatePiece,
  test: EntryTest,
  knowledge: Knowledge,
): (batch: EntryBatch) => Promise<Passed> {
  let codec: EntryCodec | undefined;
  return (batch) =>
    settle(() => {
      codec ??= new EntryCodec(piece.info.kind, piece.schema, knowledge);
      const indexes: number[] = [];
      for (let index = 0, count = entryCount(batch); index < count; index++)
        if (test({ piece, codec, batch, index })) indexes.push(index);
      return { indexes: new Int32Array(indexes) };
    });
}

export const filterRunner: TaskRunner<EntryFilter, Passed> = async ({ knowledge }, { settings }) => {
  const tests = new Map<State, Promise<EntryTest>>();
  return (selected, piece) => {
    const test = tests.get(selected.state) ?? settle(() => compileFilter(selected, settings, knowledge).test!);
    tests.set(selected.state, test);
    const sieve = test.then((compiled) => sieveOf(piece, compiled, knowledge));
    return async (batch) => (await sieve)(batch);
  };
};
