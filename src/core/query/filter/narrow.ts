import { InputError, ValueError } from '../../io/errors.ts';
import { pickEntries } from '../../savepoint/batch-builder.ts';
import type { EntryBatch, Problem, StateReader } from '../../savepoint/part.ts';
import type { Savepoint } from '../../savepoint/savepoint.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import { mapBatches } from '../../savepoint/shared-work.ts';
import { batchFilterOf, type Passed } from './filter-batches.ts';
import { compileFilter, type EntryFilter, type EntryTest, type RowSelection } from './filter.ts';

export interface NarrowedState extends SelectedState {
  readonly selection: RowSelection;
}

export interface Narrowing {
  /** They read as any other state does, but give only the entries that pass. */
  readonly states: readonly NarrowedState[];
  /** The states that the filter does not fit, such as those without a field that it names. */
  readonly misfits: readonly (SelectedState & { readonly reason: string })[];
}

type BatchFilter = (batch: EntryBatch) => Passed;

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
  reader: StateReader,
  { keyGroups, keyPrefix, task }: RowSelection,
  batchFilters: Map<number, BatchFilter>,
): StateReader {
  const adopt = ({ indexes }: Passed, batch: EntryBatch): EntryBatch => pickEntries(batch, indexes);
  const work = {
    task: ({ state }: EntryBatch) => (batchFilters.has(state) ? task : undefined),
    async here(batch: EntryBatch): Promise<EntryBatch> {
      const batchFilter = batchFilters.get(batch.state);
      return batchFilter ? adopt(batchFilter(batch), batch) : batch;
    },
    adopt,
  };
  return { ...reader, read: (query) => mapBatches(savepoint, reader, { ...query, keyGroups, keyPrefix }, work) };
}

/** Throws `InputError` if the filter fits none of the states. Entries that cannot be decided are left out, and reported. */
export async function narrowStates(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  filter: EntryFilter,
  onProblem: (problem: Problem) => void,
): Promise<Narrowing> {
  const { decoding } = savepoint;
  const states: NarrowedState[] = [];
  const misfits: Narrowing['misfits'][number][] = [];
  // States of a part share its narrowed form, so that a scan still reads it once. Timers cannot share a key prefix.
  const parts = new Map<StateReader, { reader: StateReader; batchFilters: Map<number, BatchFilter> }[]>();
  for (const { operator, state } of selected) {
    let selection: RowSelection;
    try {
      selection = compileFilter({ operator, state }, filter, decoding);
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
    const views = state.views
      .filter(({ subtask }) => subtask === (selection.subtask ?? subtask))
      .map((view) => {
        if (!selection.test && !selection.keyGroups) return view;
        const forms = parts.get(view.reader) ?? [];
        parts.set(view.reader, forms);
        const batchFilters = new Map<number, BatchFilter>();
        const form = (forms[selection.keyPrefix ? 1 : 0] ??= {
          reader: narrowPart(savepoint, view.reader, selection, batchFilters),
          batchFilters,
        });
        if (selection.test)
          form.batchFilters.set(view.index, batchFilterOf(view, lenient(selection.test, undecided), decoding));
        return { ...view, reader: form.reader };
      });
    states.push({ operator, state: { ...state, views }, selection });
  }
  if (states.length === 0 && misfits.length > 0)
    throw new InputError([...new Set(misfits.map(({ reason }) => reason))].slice(0, 5).join('\n'));
  return { states, misfits };
}
