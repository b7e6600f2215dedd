import { InputError } from '../io/errors.ts';
import { absent } from '../model/nearest.ts';
import { namesOperator, operatorLabel } from '../model/operator-id.ts';
import type { StateKind } from '../model/state-schema.ts';
import type { Operator, Savepoint, State } from './savepoint.ts';
import { type Selection } from '../model/entry.ts';

export function findOperator({ operators }: Savepoint, uidOrId: string): Operator {
  const found = operators.find((operator) => namesOperator(uidOrId, operator));
  if (!found) throw absent('operator with the uid or id', uidOrId, operators.map(operatorLabel));
  return found;
}

export interface SelectedState {
  readonly operator: Operator;
  readonly state: State;
}

export function selectStates(savepoint: Savepoint, selection: Selection = {}): SelectedState[] {
  const operators =
    selection.operator === undefined ? savepoint.operators : [findOperator(savepoint, selection.operator)];
  const all = operators.flatMap((operator) => operator.states.map((state) => ({ operator, state })));
  if (selection.state === undefined) return all;
  const named = all.filter(({ state }) => state.name === selection.state);
  if (named.length === 0)
    throw absent(
      'state named',
      selection.state,
      all.map(({ state }) => state.name),
    );
  return named;
}

/** A keyed state and an operator state may share a name, so the kind is part of a state's identity. */
export interface StateRef {
  readonly operator: string;
  readonly name: string;
  readonly kind: StateKind;
}

export function findState({ operators }: Savepoint, ref: StateRef): SelectedState {
  const operator = operators.find(({ id }) => id === ref.operator);
  const state = operator?.states.find(({ name, kind }) => name === ref.name && kind === ref.kind);
  if (!operator || !state) throw new InputError(`The operator ${ref.operator} has no ${ref.kind} state ${ref.name}.`);
  return { operator, state };
}

export function refOf({ operator, state }: SelectedState): StateRef {
  return { operator: operator.id, name: state.name, kind: state.kind };
}
