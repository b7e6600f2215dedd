import type { Progress } from '../core/io/progress.ts';
import { compileFilter, type EntryFilter } from '../core/query/filter/filter.ts';
import { findState, type StateRef } from '../core/query/overview.ts';
import type { LocatedEntry } from '../core/query/filter/selection.ts';
import { Pager } from '../core/query/paging.ts';
import type { Savepoint } from '../core/savepoint/savepoint.ts';
import { currentSavepoint } from './session.ts';

/** The entries of a state that pass a filter. */
export interface RowsRef {
  readonly state: StateRef;
  readonly filter?: EntryFilter | undefined;
}

export interface EntryRef extends RowsRef {
  readonly row: number;
}

// A pager that has not finished counting holds a window of its file.
const KEPT_PAGERS = 8;

const pagers = new WeakMap<Savepoint, Map<string, Pager>>();

export function pagerOf({ state, filter }: RowsRef): Pager {
  const savepoint = currentSavepoint();
  const recent = pagers.get(savepoint) ?? new Map<string, Pager>();
  pagers.set(savepoint, recent);
  const key = JSON.stringify([state.operator, state.name, state.kind, filter]);
  const selected = findState(savepoint, state);
  const pager =
    recent.get(key) ?? new Pager(savepoint, selected, filter && compileFilter(selected, filter, savepoint.decoding));
  recent.delete(key);
  recent.set(key, pager);
  if (recent.size > KEPT_PAGERS) recent.delete(recent.keys().next().value!);
  return pager;
}

export function locateEntry(progress: Progress, entry: EntryRef): Promise<LocatedEntry> {
  return pagerOf(entry).at(progress, entry.row);
}
