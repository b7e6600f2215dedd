import { nearest } from '../families/evolution/fixes.ts';
import type { DeclaredOperator, DeclaredState, JobDeclaration } from '../model/job-declaration.ts';
import { operatorCalled, type OperatorIdentity, operatorIdOf, operatorLabel } from '../model/operator-id.ts';
import { scopeOf, type StateKind, type StateSchema } from '../model/state-schema.ts';
import type { Fix } from '../plan/finding.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import { hasState } from '../savepoint/metadata/model.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';
import type { TargetJob } from './model.ts';

// Finds what the new job declares in the place of a stored operator or state, once the plan has renamed it.

const indexes = new WeakMap<JobDeclaration, Map<string, DeclaredOperator>>();

export function declaredById(declaration: JobDeclaration): ReadonlyMap<string, DeclaredOperator> {
  if (!indexes.has(declaration)) {
    const entries = declaration.operators.flatMap((one) => (one.id.known ? [[one.id.value, one] as const] : []));
    indexes.set(declaration, new Map(entries));
  }
  return indexes.get(declaration)!;
}

/** The id that an export with the plan gives a stored operator. */
export function plannedId(plan: Plan, operator: OperatorIdentity): string {
  const { to } = operatorRule(plan, operator);
  return to === undefined ? operator.id : operatorCalled(to).id;
}

export function matchingOperator(
  declaration: JobDeclaration,
  plan: Plan,
  operator: OperatorIdentity,
): DeclaredOperator | undefined {
  return declaredById(declaration).get(plannedId(plan, operator));
}

/** States of different scopes may share a name, and never take each other's place. */
export function matchingState(
  declaration: JobDeclaration,
  plan: Plan,
  operator: OperatorIdentity,
  { name, kind }: { readonly name: string; readonly kind: StateKind },
): DeclaredState | undefined {
  const newName = stateRule(plan, operator, name).to ?? name;
  const namesakes = matchingOperator(declaration, plan, operator)?.states.filter((state) => state.name === newName);
  return (
    namesakes?.find((state) => state.kind === kind) ?? namesakes?.find((state) => scopeOf(state.kind) === scopeOf(kind))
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

export const dropFix = (subject: Parameters<typeof stateFix>[1]): Fix =>
  stateFix('Drop the state', subject, { drop: true });

/** The declared operators that may be a stored one under another id, the likeliest first. */
export function counterparts(
  savepoint: Savepoint,
  operator: Operator,
  job: TargetJob,
): [id: string, DeclaredOperator][] {
  const { declaration, oldDeclaration } = job;
  if (!declaration) return [];
  const sharesState = (declared: DeclaredOperator, stored: Operator): boolean =>
    declared.states.some(({ name }) => stored.states.some((state) => state.name === name));
  const isTaken = (id: string, declared: DeclaredOperator): boolean =>
    savepoint.operators.some((stored) => stored.id === id && sharesState(declared, stored));
  // Built-in states have the same names everywhere, so types and the operator's own name count too.
  const traits = (
    name: string | null | undefined,
    states: readonly (readonly [string, StateSchema | undefined])[],
  ): string => [...states.map(([state, schema]) => `${state} ${schema?.value?.describe().type}`).sort(), name].join();
  const name = operator.name ?? (oldDeclaration && declaredById(oldDeclaration).get(operator.id)?.name);
  const stored = operator.states.map((state) => [state.name, state.views[0]!.schema] as const);
  const free = [...declaredById(declaration)].filter(([id, one]) => sharesState(one, operator) && !isTaken(id, one));
  // Every keyed process function has the same timers, so those count only where nothing else is shared.
  const own = { ...operator, states: operator.states.filter(({ kind }) => kind !== 'timer') };
  const alike = free.filter(([, one]) => sharesState(one, own));
  return nearest(traits(name, stored), alike.length > 0 ? alike : free, ([, one]) =>
    traits(
      name && one.name,
      one.states
        .filter((state) => !state.isLazy || stored.some(([old]) => old === state.name))
        .map((state) => [state.name, state.schema.known ? state.schema.value : undefined]),
    ),
  );
}

export function counterpartFixes(savepoint: Savepoint, operator: Operator, job: TargetJob): Fix[] {
  return counterparts(savepoint, operator, job).map(([id, { uid, name }]): Fix => {
    // A uid of 32 hexadecimal digits would be read as an id.
    const to = uid !== undefined && operatorCalled(uid).uid === uid ? uid : id;
    // When ids shift, the new one may be that of a stored operator with nothing in it.
    const inTheWay = savepoint.operators.filter((stored) => stored.id === id && !hasState(stored));
    return {
      label: `It is now ${uid ?? (name === undefined ? id : `${name} (${id})`)}`,
      patch: {
        operators: [
          { from: operatorLabel(operator), ...exactName(to) },
          ...inTheWay.map((stored) => ({ from: operatorLabel(stored), drop: true })),
        ],
      },
    };
  });
}

/** For an operator that the new job does not have. */
export function operatorFixes(savepoint: Savepoint, operator: Operator, job: TargetJob): Fix[] {
  const from = operatorLabel(operator);
  return [
    ...counterpartFixes(savepoint, operator, job),
    { label: 'Give its new uid', patch: { operators: [{ from }] }, asks: 'to' },
    { label: 'Drop the operator', patch: { operators: [{ from, drop: true }] } },
  ];
}

/** What a person calls a stored operator. */
export interface OperatorNames extends OperatorIdentity {
  readonly name: string | null;
}

/** Before Flink 2 a savepoint holds only ids, so the names come from the jobs' code. */
export function operatorNames(
  { operators }: Savepoint,
  { declaration, oldDeclaration }: Pick<TargetJob, 'declaration' | 'oldDeclaration'>,
): OperatorNames[] {
  return operators.map(({ id, uid, name }) => {
    const declared = [oldDeclaration, declaration].map((one) => one && declaredById(one).get(id)).find(Boolean);
    const isOwn = declared?.uid !== undefined && operatorIdOf(declared.uid) === id;
    return { id, uid: uid ?? (isOwn ? declared.uid : null), name: name ?? declared?.name ?? null };
  });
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
    dropFix({ operator, state }),
  ];
}
