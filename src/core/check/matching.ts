import { doubt, failure, onBoth, warning } from '../families/evolution/issue.ts';
import { stateLoss } from '../families/evolution/loss.ts';
import {
  matchingOperator,
  matchingState,
  operatorFixes,
  stateFix,
  UNDECLARED,
  undeclaredFixes,
} from '../job/matching.ts';
import type { TargetJob } from '../job/model.ts';
import { operatorLabel } from '../model/operator-id.ts';
import { isKeyed } from '../model/state-schema.ts';
import type { Finding } from '../plan/finding.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';
import { hasState } from './whole-savepoint.ts';

// Pairs stored operators and states with those of the new job, as its declaration or the plan shows them.

const AT_RESTORE = onBoth({ failsAt: 'restore', exception: 'IllegalStateException' });

export function matchOperator(savepoint: Savepoint, operator: Operator, job: TargetJob): Finding[] {
  const rule = operatorRule(job.plan, operator);
  const place = { operator: operator.id };
  const matching = job.declaration && matchingOperator(job.declaration, EMPTY_PLAN, operator);
  if (job.declaration ? !matching : rule.drop === true || rule.to !== undefined) {
    const message =
      'No operator of the new job has this id. With --allowNonRestoredState the job starts, and this state is lost.';
    return hasState(operator)
      ? [
          failure('no-partner', message, AT_RESTORE, {
            ...place,
            mends: operatorFixes(savepoint, operator, job.declaration),
          }),
        ]
      : [];
  }
  const set = matching?.maxParallelism;
  const maxParallelism =
    (set?.known ? set.value : matching?.storedMaxParallelism) ?? rule.maxParallelism ?? operator.maxParallelism;
  if (maxParallelism === operator.maxParallelism) return [];
  const mends = [
    {
      label: `Change it to ${maxParallelism}`,
      patch: { operators: [{ from: operatorLabel(operator), maxParallelism }] },
    },
  ];
  const message = `The max parallelism changes from ${operator.maxParallelism} to ${maxParallelism}.`;
  const mayBeUnset =
    set?.known === false && matching?.parallelism.known && matching.parallelism.value <= operator.maxParallelism;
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

export function matchState(operator: Operator, state: State, { declaration, plan }: TargetJob): StateMatch {
  const { drop, to } = stateRule(plan, operator, state.name);
  const newOperator = declaration && matchingOperator(declaration, plan, operator);
  const matching = declaration && matchingState(declaration, { ...plan, states: [] }, operator, state);
  if (newOperator ? !matching : drop === true || to !== undefined) {
    const mends = undeclaredFixes(operator, state, newOperator);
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
