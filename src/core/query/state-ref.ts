import type { SelectedState } from '../savepoint/select.ts';
import type { StateRef } from './overview.ts';

export function refOf({ operator, state }: SelectedState): StateRef {
  return { operator: operator.id, name: state.name, kind: state.kind };
}
