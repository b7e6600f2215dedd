import { create } from 'zustand';
import type { OperatorOverview, StateOverview, StateRef } from '../../core/api/types.ts';
import { useOverview } from './savepoint.ts';

/** Where the person is. It is kept in the URL's hash, so Back and Forward follow it. */
export interface Selection {
  readonly operator?: string | undefined;
  readonly state?: string | undefined;
  readonly kind?: string | undefined;
  /** The id of a view. */
  readonly view?: string | undefined;
  readonly row?: string | undefined;
  /** A feature may keep members of its own, such as a filter. They go when something else is selected. */
  readonly [other: string]: string | undefined;
}

const fromHash = (): Selection => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const useSelection = create<Selection>(fromHash);

addEventListener('popstate', () => useSelection.setState(fromHash(), true));

/** `replace` is for steps too small for Back, such as moving by one row or typing a letter. */
export function navigate(selection: Selection, { replace = false } = {}): void {
  const members = Object.entries(selection).filter((member): member is [string, string] => member[1] !== undefined);
  const hash = new URLSearchParams(members).toString();
  useSelection.setState(Object.fromEntries(members), true);
  if (hash === location.hash.slice(1)) return;
  try {
    history[replace ? 'replaceState' : 'pushState'](
      null,
      '',
      `${location.pathname}${location.search}${hash && '#'}${hash}`,
    );
  } catch (error) {
    // Firefox and Safari limit how often the history may change, which a held arrow key exceeds.
    if (!(error instanceof DOMException)) throw error;
  }
}

export function updateSelection(change: Selection, options?: { replace?: boolean }): void {
  navigate({ ...useSelection.getState(), ...change }, options);
}

/** Stays in the same view unless `rest` names another. */
export function selectState({ operator, name, kind }: StateRef, rest: Selection = {}): void {
  navigate({ operator, state: name, kind, view: useSelection.getState().view, ...rest });
}

export function selectOperator(operator: string | undefined, rest: Selection = {}): void {
  navigate({ operator, view: useSelection.getState().view, ...rest });
}

/** Goes to what Flink will do with the whole savepoint. */
export const showReport = (): void => navigate({ view: 'what-if' });

export const stateKey = ({ operator, kind, name }: StateRef): string => `${operator}/${kind}/${name}`;

/** With neither, the whole savepoint is selected. */
export interface Selected {
  readonly operator: OperatorOverview | undefined;
  readonly state: StateOverview | undefined;
}

export function useSelected(): Selected {
  const id = useSelection((selection) => selection.operator);
  const name = useSelection((selection) => selection.state);
  const kind = useSelection((selection) => selection.kind);
  const operator = useOverview().operators.find((one) => one.id === id);
  return { operator, state: operator?.states.find((state) => state.name === name && state.kind === kind) };
}

/** The first row, until another is chosen. */
export function useSelectedRow(): number {
  const row = Number(useSelection((selection) => selection.row));
  return Number.isSafeInteger(row) && row > 0 ? row : 0;
}
