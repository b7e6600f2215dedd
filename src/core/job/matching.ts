import { nearest } from '../families/evolution/fixes.ts';
import type { DeclaredOperator, DeclaredState, JobDeclaration } from '../model/job-declaration.ts';
import { operatorCalled, type OperatorIdentity, operatorLabel } from '../model/operator-id.ts';
import { isKeyed, type StateKind } from '../model/state-schema.ts';
import type { Fix } from '../plan/finding.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';

// Finds what the new job declares in the place of a stored operator or state, once the plan has renamed it.

const indexes = new WeakMap<JobDeclaration, Map<string, DeclaredOperator>>();

export function declaredById(declaration: JobDeclaration): ReadonlyMap<string, DeclaredOperator> {
  if (!indexes.has(declaration)) {
    const entries = declaration.operators.flatMap((one) => (one.id.known ? [[one.id.value, one] as const] : []));
    indexes.set(declaration, new Map(entries));
  }
  return indexes.get(declaration)!;
}

export function matchingOperator(
  declaration: JobDeclaration,
  plan: Plan,
  operator: OperatorIdentity,
): DeclaredOperator | undefined {
  const { to } = operatorRule(plan, operator);
  return declaredById(declaration).get(to === undefined ? operator.id : operatorCalled(to).id);
}

/** A keyed state and an operator state may share a name, and never take each other's place. */
export function matchingState(
  declaration: JobDeclaration,
  plan: Plan,
  operator: OperatorIdentity,
  { name, kind }: { readonly name: string; readonly kind: StateKind },
): DeclaredState | undefined {
  const newName = stateRule(plan, operator, name).to ?? name;
  const namesakes = matchingOperator(declaration, plan, operator)?.states.filter((state) => state.name === newName);
  return (
    namesakes?.find((state) => state.kind === kind) ?? namesakes?.find((state) => isKeyed(state.kind) === isKeyed(kind))
  );
}

/** A name that the new job shows is right as it is. */
const exactName = (to: string): { to: string; keepSpaces?: true } =>
  to === to.trim() ? { to } : { to, keepSpaces: true };

export function stateFix(
  label: string,
  { operator, state }: { readonly operator: OperatorIdentity; readonly state: { readonly name: string } },
  rule: object,
): Fix {
  return { label, patch: { states: [{ operator: operatorLabel(operator), state: state.name, ...rule }] } };
}

/** For an operator that the new job does not have. */
export function operatorFixes(
  savepoint: Savepoint,
  operator: Operator,
  declaration: JobDeclaration | undefined,
): Fix[] {
  const from = operatorLabel(operator);
  const names = ({ states }: Operator | DeclaredOperator): string => states.map(({ name }) => name).join();
  const likely = [...(declaration ? declaredById(declaration) : [])]
    .filter(([id]) => savepoint.operators.every((stored) => stored.id !== id))
    .filter(([, { states }]) => states.some(({ name }) => operator.states.some((state) => state.name === name)));
  return [
    ...nearest(names(operator), likely, ([, candidate]) => names(candidate)).map(([id, { uid }]): Fix => {
      // A uid of 32 hexadecimal digits would be read as an id.
      const to = uid !== undefined && operatorCalled(uid).id === id ? uid : id;
      return { label: `It is now ${uid ?? id}`, patch: { operators: [{ from, ...exactName(to) }] } };
    }),
    { label: 'Give its new uid', patch: { operators: [{ from }] }, asks: 'to' },
    { label: 'Drop the operator', patch: { operators: [{ from, drop: true }] } },
  ];
}

export const UNDECLARED =
  'The new job has no state of this name. Flink carries it along unused, and a renamed state starts empty.';

export function undeclaredFixes(operator: Operator, state: State, declared: DeclaredOperator | undefined): Fix[] {
  const strangers = (declared?.states ?? []).filter(
    ({ name, kind }) => kind === state.kind && operator.states.every((old) => old.name !== name),
  );
  return [
    ...nearest(state.name, strangers, ({ name }) => name).map(({ name }) =>
      stateFix(`Renamed to ${name}`, { operator, state }, exactName(name)),
    ),
    stateFix('Drop the state', { operator, state }, { drop: true }),
  ];
}
