import { ExplorerError } from '../io/errors.ts';
import type { Job } from '../io/progress.ts';
import { sizeOf } from '../io/sum.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { DamagedStatesError } from '../savepoint/layouts/damaged-states.ts';
import type { EntryBatch, Problem, StatePart } from '../savepoint/part.ts';
import type { Operator, Savepoint, State, StatePiece } from '../savepoint/savepoint.ts';
import type { SelectedState } from '../savepoint/select.ts';
import { type BatchWork, mapBatches, type Task } from '../savepoint/shared-work.ts';

/** A state in one subtask, ready to decode. */
export interface ScannedPiece {
  readonly operator: Operator;
  readonly state: State;
  readonly piece: StatePiece;
  readonly codec: EntryCodec;
}

export interface ScanOptions {
  readonly job: Job;
  readonly label: string;
  /** Damage ends the scan of one subtask's part, and the others go on. */
  readonly onProblem: (problem: Problem) => void;
}

/** What to make of each batch, here or by `task` in another thread. */
export interface ScanWork<Result> {
  readonly task?: Task | undefined;
  readonly run: (scanned: ScannedPiece, batch: EntryBatch) => Promise<Result>;
}

/** The result for every batch of the selected states, reading each part once however many of its states are wanted. */
export async function* mapStates<Result>(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  { job, label, onProblem }: ScanOptions,
  { task, run }: ScanWork<Result>,
): AsyncGenerator<readonly [ScannedPiece, Result]> {
  const parts = new Map<StatePart, Map<number, Omit<ScannedPiece, 'codec'>>>();
  for (const { operator, state } of selected) {
    for (const piece of state.pieces) {
      if (!parts.has(piece.part)) parts.set(piece.part, new Map());
      parts.get(piece.part)!.set(piece.index, { operator, state, piece });
    }
  }
  job.begin(label, sizeOf(parts.keys()));
  for (const [part, wanted] of parts) {
    const pieces = new Map(
      [...wanted].map(([index, one]) => [
        index,
        { ...one, codec: new EntryCodec(one.state.kind, one.piece.schema, savepoint.knowledge) },
      ]),
    );
    const work: BatchWork<readonly [EntryBatch, Result | undefined], Result> = {
      task: () => task,
      here: async (batch) => [batch, batch.bounds.length > 0 ? await run(pieces.get(batch.state)!, batch) : undefined],
      adopt: (result, batch) => [batch, result],
    };
    try {
      for await (const [batch, result] of mapBatches(savepoint, part, { states: new Set(wanted.keys()) }, work)) {
        if (result !== undefined) yield [pieces.get(batch.state)!, result];
        await job.advance(batch.progress);
      }
    } catch (error) {
      if (!(error instanceof ExplorerError)) throw error;
      const affected = [...wanted.values()];
      const { operator, piece } = affected[0]!;
      onProblem({
        message: error.message,
        operator: operator.id,
        subtask: piece.subtask,
        states: error instanceof DamagedStatesError ? error.states : affected.map(({ state }) => state.name),
      });
    }
  }
}

export function scanStates(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  options: ScanOptions,
): AsyncGenerator<readonly [ScannedPiece, EntryBatch]> {
  return mapStates(savepoint, selected, options, { run: async (_scanned, batch) => batch });
}
