import { InputError, ValueError } from '../../io/errors.ts';
import { settle } from '../../io/pending.ts';
import { pickEntries } from '../../savepoint/batch-builder.ts';
import type { EntryBatch, Problem, StatePart } from '../../savepoint/part.ts';
import type { Savepoint } from '../../savepoint/savepoint.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import { mapBatches } from '../../savepoint/shared-work.ts';
import { compileFilter, type EntryFilter } from './filter.ts';
import type { EntryTest, RowSelection } from './selection.ts';
import { type Passed, sieveOf } from './filter-batches.ts';

export interface NarrowedState extends SelectedState {
  readonly selection: RowSelection;
}

export interface Narrowing {
  /** They read as any other state does, but give only the entries that pass. */
  readonly states: readonly NarrowedState[];
  /** The states that the filter does not fit, such as those without a field that it names. */
  readonly misfits: readonly (SelectedState & { readonly reason: string })[];
}

type Sieve = (batch: EntryBatch) => Promise<Passed>;

/** Passes over the entries that cannot be decided, and tells of each. */
export function lenient(test: EntryTest, undecided: (why: string) => void): EntryTest {
  return (entry) => {
    try {
      return test(entry);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      undecided(error.message);
      return false;
    }
  };
}

function narrowPart(
  savepoint: Savepoint,
  part: StatePart,
  { keyGroups, keyPrefix, task }: RowSelection,
  sieves: Map<number, Sieve>,
): StatePart {
  const adopt = ({ indexes }: Passed, batch: EntryBatch): EntryBatch => pickEntries(batch, indexes);
  const work = {
    task: ({ state }: EntryBatch) => (sieves.has(state) ? task : undefined),
    async here(batch: EntryBatch): Promise<EntryBatch> {
      const sieve = sieves.get(batch.state);
      return sieve ? adopt(await sieve(batch), batch) : batch;
    },
    adopt,
  };
  return { ...part, read: (query) => mapBatches(savepoint, part, { ...query, keyGroups, keyPrefix }, work) };
}

/** Throws `InputError` if the filter fits none of the states. Entries that cannot be decided are left out, and reported. */
export async function narrowStates(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  filter: EntryFilter,
  onProblem: (problem: Problem) => void,
): Promise<Narrowing> {
  const { knowledge } = savepoint;
  const states: NarrowedState[] = [];
  const misfits: Narrowing['misfits'][number][] = [];
  // States of a part share its narrowed form, so that a scan still reads it once. Timers cannot share a key prefix.
  const parts = new Map<StatePart, { part: StatePart; sieves: Map<number, Sieve> }[]>();
  for (const { operator, state } of selected) {
    let selection: RowSelection;
    try {
      selection = await settle(() => compileFilter({ operator, state }, filter, knowledge));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      misfits.push({ operator, state, reason: error.message });
      continue;
    }
    let isReported = false;
    const undecided = (why: string): void => {
      if (!isReported)
        onProblem({ message: `Not all was searched: ${why}`, operator: operator.id, states: [state.name] });
      isReported = true;
    };
    const pieces = state.pieces
      .filter(({ subtask }) => subtask === (selection.subtask ?? subtask))
      .map((piece) => {
        if (!selection.test && !selection.keyGroups) return piece;
        const forms = parts.get(piece.part) ?? [];
        parts.set(piece.part, forms);
        const sieves = new Map<number, Sieve>();
        const form = (forms[selection.keyPrefix ? 1 : 0] ??= {
          part: narrowPart(savepoint, piece.part, selection, sieves),
          sieves,
        });
        if (selection.test) form.sieves.set(piece.index, sieveOf(piece, lenient(selection.test, undecided), knowledge));
        return { ...piece, part: form.part };
      });
    states.push({ operator, state: { ...state, pieces }, selection });
  }
  if (states.length === 0 && misfits.length > 0)
    throw new InputError([...new Set(misfits.map(({ reason }) => reason))].slice(0, 5).join('\n'));
  return { states, misfits };
}
