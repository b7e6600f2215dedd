import type { Overview, StateOverview } from '../../core/query/overview.ts';
import type { Selection } from '../store/selection.ts';

const interest = ({ kind, family }: StateOverview): number =>
  (kind === 'timer' ? -4 : 0) + (family === 'built-in' ? 0 : 2) + (kind === 'value' ? 1 : 0);

/** What to show first: a state of the largest operator, or the overview if there are problems to read. */
export function busiestState({ operators, problems }: Overview): Selection {
  const [operator] = operators.filter(({ states }) => states.length > 0).sort((left, right) => right.size - left.size);
  const state = operator?.states.toSorted((left, right) => interest(right) - interest(left))[0];
  return state && problems.length === 0 ? { operator: state.operator, state: state.name, kind: state.kind } : {};
}
