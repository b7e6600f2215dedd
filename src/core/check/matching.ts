import { nearest } from '../families/evolution/fixes.ts';
import { doubt, failure, onBoth, warning } from '../families/evolution/issue.ts';
import { stateLoss } from '../families/evolution/loss.ts';
import { matchingOperator, matchingState } from '../job/matching-state.ts';
import type { TargetJob } from '../job/model.ts';
import { operatorCalled, operatorLabel } from '../model/operator-id.ts';
import { isKeyed } from '../model/state-schema.ts';
import type { Finding, Fix } from '../plan/finding.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';
import { stateFix } from './schema-group.ts';
import { hasState } from './whole-savepoint.ts';

// Pairs stored operators and states with those of the new job, as its savepoint or the plan shows them.

const AT_RESTORE = onBoth({ failsAt: 'restore', exception: 'IllegalStateException' });

/** Mirrors KeyGroupRangeAssignment.computeDefaultMaxParallelism. */
function defaultMaxParallelism(parallelism: number): number {
  return Math.min(32_768, Math.max(128, 2 ** Math.ceil(Math.log2(parallelism + Math.floor(parallelism / 2)))));
}

/** A name that the new job's savepoint shows is right as it is. */
const exactName = (to: string): { to: string; keepSpaces?: true } =>
  to === to.trim() ? { to } : { to, keepSpaces: true };

function operatorFixes(savepoint: Savepoint, operator: Operator, { newSavepoint }: TargetJob): Fix[] {
  const from = operatorLabel(operator);
  const names = ({ states }: Operator): string => states.map(({ name }) => name).join();
  const strangers = (newSavepoint?.operators ?? []).filter(
    (candidate) => hasState(candidate) && savepoint.operators.every(({ id }) => id !== candidate.id),
  );
  const likely = strangers.filter((candidate) =>
    candidate.states.some(({ name }) => operator.states.some((state) => state.name === name)),
  );
  return [
    ...nearest(names(operator), likely, names).map(({ id, uid }): Fix => {
      // A uid of 32 hexadecimal digits would be read as an id.
      const to = uid !== null && operatorCalled(uid).uid === uid ? uid : id;
      return { label: `It is now ${uid ?? id}`, patch: { operators: [{ from, ...exactName(to) }] } };
    }),
    { label: 'Give its new uid', patch: { operators: [{ from }] }, asks: 'to' },
    { label: 'Drop the operator', patch: { operators: [{ from, drop: true }] } },
  ];
}

export function matchOperator(savepoint: Savepoint, operator: Operator, job: TargetJob): Finding[] {
  const rule = operatorRule(job.plan, operator);
  const place = { operator: operator.id };
  const matching = job.newSavepoint && matchingOperator(job.newSavepoint, EMPTY_PLAN, operator);
  if (job.newSavepoint ? !matching : rule.drop === true || rule.to !== undefined) {
    const message =
      'No operator of the new job has this id. With --allowNonRestoredState the job starts, and this state is lost.';
    return hasState(operator)
      ? [failure('no-partner', message, AT_RESTORE, { ...place, mends: operatorFixes(savepoint, operator, job) })]
      : [];
  }
  const maxParallelism = matching?.maxParallelism ?? rule.maxParallelism ?? operator.maxParallelism;
  if (maxParallelism === operator.maxParallelism) return [];
  const mends = [
    {
      label: `Change it to ${maxParallelism}`,
      patch: { operators: [{ from: operatorLabel(operator), maxParallelism }] },
    },
  ];
  const message = `The max parallelism changes from ${operator.maxParallelism} to ${maxParallelism}.`;
  const mayBeUnset =
    matching &&
    maxParallelism === defaultMaxParallelism(matching.parallelism) &&
    matching.parallelism <= operator.maxParallelism;
  return [
    mayBeUnset
      ? doubt('max-parallelism', `${message} That is Flink's default, so it fails only if the new job sets it.`, {
          ...place,
          mends,
        })
      : failure('max-parallelism', message, AT_RESTORE, { ...place, mends }),
  ];
}

export interface StateMatch {
  readonly isDeclared: boolean;
  readonly findings: readonly Finding[];
}

export const UNDECLARED =
  'The new job has no state of this name. Flink carries it along unused, and a renamed state starts empty.';

export function undeclaredMends(operator: Operator, state: State, newOperator: Operator | undefined): Fix[] {
  const strangers = (newOperator?.states ?? []).filter(
    ({ name, kind }) => kind === state.kind && operator.states.every((old) => old.name !== name),
  );
  return [
    ...nearest(state.name, strangers, ({ name }) => name).map(({ name }) =>
      stateFix(`Renamed to ${name}`, { operator, state }, exactName(name)),
    ),
    stateFix('Drop the state', { operator, state }, { drop: true }),
  ];
}

export function matchState(operator: Operator, state: State, { newSavepoint, plan }: TargetJob): StateMatch {
  const { drop, to } = stateRule(plan, operator, state.name);
  const newOperator = newSavepoint && matchingOperator(newSavepoint, plan, operator);
  const matching = newSavepoint && matchingState(newSavepoint, { ...plan, states: [] }, operator, state);
  if (newOperator ? !matching : drop === true || to !== undefined) {
    const mends = undeclaredMends(operator, state, newOperator);
    const loss = drop ? undefined : stateLoss('state-undeclared', operator, state.name);
    return { isDeclared: false, findings: [warning('no-partner', UNDECLARED, { mends, loss })] };
  }
  if (!matching || matching.kind === state.kind) return { isDeclared: true, findings: [] };
  const fails = onBoth({
    failsAt: 'declare',
    exception: isKeyed(state.kind)
      ? 'IllegalStateException: Incompatible key/value state types'
      : 'IllegalStateException',
  });
  const mends = [stateFix('Drop the state', { operator, state }, { drop: true })];
  return {
    isDeclared: false,
    findings: [
      failure('kind-changed', `The state changes its kind from ${state.kind} to ${matching.kind}.`, fails, { mends }),
    ],
  };
}
