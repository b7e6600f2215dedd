import { ExplorerError } from '../io/errors.ts';
import type { Progress } from '../io/progress.ts';
import { sizeOf } from '../io/sum.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { DamagedStatesError } from '../savepoint/layouts/damaged-states.ts';
import type { EntryBatch, Problem, StateReader } from '../savepoint/part.ts';
import type { Operator, Savepoint, State, SubtaskStateView } from '../savepoint/savepoint.ts';
import type { SelectedState } from '../savepoint/select.ts';
import { type BatchWork, mapBatches, type Task } from '../savepoint/shared-work.ts';

/** A state in one subtask, ready to decode. */
export interface ScannedView {
  readonly operator: Operator;
  readonly state: State;
  readonly view: SubtaskStateView;
  readonly codec: EntryCodec;
}

export interface ScanOptions {
  readonly progress: Progress;
  readonly label: string;
  /** Damage ends the scan of one subtask's part, and the others go on. */
  readonly onProblem: (problem: Problem) => void;
}

/** What to make of each batch, here or by `task` in another thread. */
export interface ScanWork<Result> {
  readonly task?: Task | undefined;
  readonly run: (scanned: ScannedView, batch: EntryBatch) => Result;
}

/** The result for every batch of the selected states, reading each part once however many of its states are wanted. */
export async function* mapStates<Result>(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  { progress, label, onProblem }: ScanOptions,
  { task, run }: ScanWork<Result>,
): AsyncGenerator<readonly [ScannedView, Result]> {
  const parts = new Map<StateReader, Map<number, Omit<ScannedView, 'codec'>>>();
  for (const { operator, state } of selected) {
    for (const view of state.views) {
      if (!parts.has(view.reader)) parts.set(view.reader, new Map());
      parts.get(view.reader)!.set(view.index, { operator, state, view });
    }
  }
  progress.begin(label, sizeOf(parts.keys()));
  for (const [reader, wanted] of parts) {
    const views = new Map(
      [...wanted].map(([index, one]) => [
        index,
        { ...one, codec: new EntryCodec(one.state.kind, one.view.schema, savepoint.decoding) },
      ]),
    );
    const work: BatchWork<readonly [EntryBatch, Result | undefined], Result> = {
      task: () => task,
      here: async (batch) => [batch, batch.bounds.length > 0 ? await run(views.get(batch.state)!, batch) : undefined],
      adopt: (result, batch) => [batch, result],
    };
    try {
      for await (const [batch, result] of mapBatches(savepoint, reader, { states: new Set(wanted.keys()) }, work)) {
        if (result !== undefined) yield [views.get(batch.state)!, result];
        await progress.advance(batch.progress);
      }
    } catch (error) {
      if (!(error instanceof ExplorerError)) throw error;
      const affected = [...wanted.values()];
      const { operator, view } = affected[0]!;
      onProblem({
        message: error.message,
        operator: operator.id,
        subtask: view.subtask,
        states: error instanceof DamagedStatesError ? error.states : affected.map(({ state }) => state.name),
      });
    }
  }
}

export function scanStates(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  options: ScanOptions,
): AsyncGenerator<readonly [ScannedView, EntryBatch]> {
  return mapStates(savepoint, selected, options, { run: (_scanned, batch) => batch });
}
