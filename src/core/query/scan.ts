import { ExplorerError } from '../bytes/errors.ts';
import type { Job } from '../bytes/job.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { DamagedStatesError } from '../savepoint/layouts/damaged-states.ts';
import type { EntryBatch, Problem, StatePart } from '../savepoint/part.ts';
import type { Operator, Savepoint, State, StatePiece } from '../savepoint/savepoint.ts';
import type { SelectedState } from '../savepoint/select.ts';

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

/** Every batch of the selected states, reading each part once however many of its states are wanted. */
export async function* scanStates(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  { job, label, onProblem }: ScanOptions,
): AsyncGenerator<readonly [ScannedPiece, EntryBatch]> {
  const parts = new Map<StatePart, Map<number, Omit<ScannedPiece, 'codec'>>>();
  for (const { operator, state } of selected) {
    for (const piece of state.pieces) {
      if (!parts.has(piece.part)) parts.set(piece.part, new Map());
      parts.get(piece.part)!.set(piece.index, { operator, state, piece });
    }
  }
  job.begin(
    label,
    [...parts.keys()].reduce((sum, { size }) => sum + size, 0),
  );
  for (const [part, wanted] of parts) {
    const pieces = new Map(
      [...wanted].map(([index, one]) => [
        index,
        { ...one, codec: new EntryCodec(one.state.kind, one.piece.schema, savepoint.knowledge) },
      ]),
    );
    try {
      for await (const batch of part.read({ states: new Set(wanted.keys()) })) {
        if (batch.bounds.length > 0) yield [pieces.get(batch.state)!, batch];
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
