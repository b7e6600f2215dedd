import { InputError, ValueError } from '../../bytes/errors.ts';
import { settle } from '../../bytes/pending.ts';
import { filterBatch } from '../../savepoint/batch-builder.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import type { EntryBatch, Problem, StatePart } from '../../savepoint/part.ts';
import type { Savepoint, StatePiece } from '../../savepoint/savepoint.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import type { Knowledge } from '../../serializers/type-serializer.ts';
import type { RowSelection } from '../paging.ts';
import { compileFilter, type EntryFilter } from './filter.ts';

export interface NarrowedState extends SelectedState {
  readonly selection: RowSelection;
}

export interface Narrowing {
  /** They read as any other state does, but give only the entries that pass. */
  readonly states: readonly NarrowedState[];
  /** The states that the filter does not fit, such as those without a field that it names. */
  readonly misfits: readonly (SelectedState & { readonly reason: string })[];
}

type Sieve = (batch: EntryBatch) => EntryBatch;

function sieveOf(
  piece: StatePiece,
  { test }: RowSelection,
  knowledge: Knowledge,
  undecided: (why: string) => void,
): Sieve {
  if (!test) return (batch) => batch;
  let codec: EntryCodec | undefined;
  return (batch) =>
    filterBatch(batch, (index) => {
      codec ??= new EntryCodec(piece.info.kind, piece.schema, knowledge);
      try {
        return test({ piece, codec, batch, index });
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        undecided(error.message);
        return false;
      }
    });
}

function narrowPart(part: StatePart, { keyGroups, keyPrefix }: RowSelection, sieves: Map<number, Sieve>): StatePart {
  return {
    ...part,
    async *read(query) {
      for await (const batch of part.read({ ...query, keyGroups, keyPrefix })) {
        const sieve = sieves.get(batch.state);
        yield sieve ? await settle(() => sieve(batch)) : batch;
      }
    },
  };
}

/** Throws `InputError` if the filter fits none of the states. Entries that cannot be decided are left out, and reported. */
export async function narrowStates(
  { knowledge }: Savepoint,
  selected: readonly SelectedState[],
  filter: EntryFilter,
  onProblem: (problem: Problem) => void,
): Promise<Narrowing> {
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
        const forms = parts.get(piece.part) ?? [];
        parts.set(piece.part, forms);
        const sieves = new Map<number, Sieve>();
        const form = (forms[selection.keyPrefix ? 1 : 0] ??= {
          part: narrowPart(piece.part, selection, sieves),
          sieves,
        });
        form.sieves.set(piece.index, sieveOf(piece, selection, knowledge, undecided));
        return { ...piece, part: form.part };
      });
    states.push({ operator, state: { ...state, pieces }, selection });
  }
  if (states.length === 0 && misfits.length > 0)
    throw new InputError([...new Set(misfits.map(({ reason }) => reason))].slice(0, 5).join('\n'));
  return { states, misfits };
}
