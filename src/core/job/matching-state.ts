import { operatorCalled } from '../model/operator-id.ts';
import { isKeyed, type StateKind } from '../model/state-schema.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';

// Finds what a savepoint of the new job has in the place of a stored operator or state, once the plan has renamed it.

export function matchingOperator(newSavepoint: Savepoint, plan: Plan, operator: Operator): Operator | undefined {
  const { to } = operatorRule(plan, operator);
  const { id: newId } = to === undefined ? operator : operatorCalled(to);
  return newSavepoint.operators.find(({ id }) => id === newId);
}

/** A keyed state and an operator state may share a name, and never take each other's place. */
export function matchingState(
  newSavepoint: Savepoint,
  plan: Plan,
  operator: Operator,
  { name, kind }: { readonly name: string; readonly kind: StateKind },
): State | undefined {
  const newName = stateRule(plan, operator, name).to ?? name;
  const namesakes = matchingOperator(newSavepoint, plan, operator)?.states.filter((state) => state.name === newName);
  return (
    namesakes?.find((state) => state.kind === kind) ?? namesakes?.find((state) => isKeyed(state.kind) === isKeyed(kind))
  );
}
