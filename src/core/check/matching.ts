import { doubt, failure, onBoth, warning } from '../families/evolution/issue.ts';
import { stateLoss } from '../families/evolution/loss.ts';
import { defaultMaxParallelism } from '../job/declaration.ts';
import {
  counterpartFixes,
  counterparts,
  isOrphaned,
  matchingOperator,
  matchingState,
  operatorFixes,
  ORPHANED_WINDOWS,
  stateFix,
  UNDECLARED,
  undeclaredFixes,
} from '../job/matching.ts';
import type { TargetJob } from '../job/model.ts';
import {
  type CodeLocation,
  codeLocationText,
  type DeclaredOperator,
  type Gap,
  gapText,
  type JobDeclaration,
  type JobFailure,
} from '../model/job-declaration.ts';
import { operatorLabel } from '../model/operator-id.ts';
import { isKeyed } from '../model/state-schema.ts';
import type { Finding, Fix } from '../plan/finding.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import { EMPTY_PLAN, type Plan } from '../plan/schema.ts';
import { hasState } from '../savepoint/metadata/model.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';

// Pairs stored operators and states with those of the new job, as its declaration or the plan shows them.

const AT_RESTORE = onBoth({ failsAt: 'restore', exception: 'IllegalStateException' });

function gapDoubt(subject: string, gap: Gap, details: Partial<Pick<Finding, 'operator' | 'mends'>> = {}): Finding {
  return doubt('job-unknown', gapText(subject, gap), { ...details, at: gap.at, needs: gap.needs });
}

/** What keeps the new job from starting, or from being known, whatever it restores from. */
export function jobFindings({ declaration }: TargetJob): Finding[] {
  if (!declaration) return [];
  const thrown = (when: string, { exception, message, at }: JobFailure): Finding =>
    failure(
      'job-throws',
      `The new job throws ${when}${at ? ` (${codeLocationText(at)})` : ''}: ${message}`,
      onBoth({ failsAt: 'restore', exception }),
      { at },
    );
  const failures = [
    ...(declaration.failure ? [thrown('before it is submitted', declaration.failure)] : []),
    ...declaration.operators.flatMap(({ failure: own, uid, name }) =>
      own ? [thrown(`on opening ${uid ?? name ?? 'an operator'}`, own)] : [],
    ),
  ];
  return failures.length > 0
    ? failures
    : declaration.gaps.map((gap) => gapDoubt('The new job is not wholly known', gap));
}

function unmatchedOperator(savepoint: Savepoint, operator: Operator, job: TargetJob): Finding[] {
  const { operators = [], gaps = [], failure: thrown } = job.declaration ?? {};
  // A job that is not wholly known may have it, and says so once.
  if (!hasState(operator) || gaps.length > 0 || thrown) return [];
  const details = { operator: operator.id, mends: operatorFixes(savepoint, operator, job) };
  const unknownId = operators.map(({ id }) => id).find((id) => !id.known);
  if (unknownId) return [gapDoubt('It may be an operator of the new job whose id is not known', unknownId, details)];
  const message =
    'No operator of the new job has this id. With --allowNonRestoredState the job starts, and this state is lost.';
  return [
    failure('no-partner', message, AT_RESTORE, { ...details, at: counterparts(savepoint, operator, job)[0]?.[1].at }),
  ];
}

function maxParallelismFix(operator: Operator, maxParallelism: number): Fix {
  const patch = { operators: [{ from: operatorLabel(operator), maxParallelism }] };
  return { label: `Change it to ${maxParallelism}`, patch };
}

/** Mirrors Checkpoints.loadAndValidateCheckpoint: a job that sets no max parallelism takes the stored one. */
function maxParallelismFindings(operator: Operator, declared: DeclaredOperator | undefined, plan: Plan): Finding[] {
  const { maxParallelism: set, storedMaxParallelism, parallelism, at } = declared ?? {};
  if (set?.known === false && storedMaxParallelism === undefined)
    return [gapDoubt('Its max parallelism is not known', set, { operator: operator.id })];
  const planned = declared ? undefined : operatorRule(plan, operator).maxParallelism;
  const maxParallelism = (set?.known ? set.value : storedMaxParallelism) ?? planned ?? operator.maxParallelism;
  if (maxParallelism === operator.maxParallelism) return [];
  const details = { operator: operator.id, at, mends: [maxParallelismFix(operator, maxParallelism)] };
  const message = `The max parallelism changes from ${operator.maxParallelism} to ${maxParallelism}.`;
  const mayBeUnset = set?.known === false && parallelism?.known && parallelism.value <= operator.maxParallelism;
  return [
    mayBeUnset
      ? doubt(
          'max-parallelism',
          `${message} That is Flink's default, so it fails only if the new job sets it.`,
          details,
        )
      : failure('max-parallelism', message, AT_RESTORE, details),
  ];
}

/** Mirrors StateAssignmentOperation.checkParallelismPreconditions. */
function parallelismFindings(operator: Operator, { parallelism, at }: DeclaredOperator): Finding[] {
  if (operator.subtasks.length === 0 && !operator.coordinator) return [];
  // The cluster's default is not the jar's to decide, and the report says that it was not given.
  if (!parallelism.known)
    return parallelism.needs === 'settings'
      ? []
      : [gapDoubt('Its parallelism is not known', parallelism, { operator: operator.id })];
  if (parallelism.value <= operator.maxParallelism) return [];
  const message = `Its parallelism is ${parallelism.value}, above the stored max parallelism of ${operator.maxParallelism}.`;
  const mends = [maxParallelismFix(operator, defaultMaxParallelism(parallelism.value))];
  return [failure('parallelism', message, AT_RESTORE, { operator: operator.id, at, mends })];
}

/** A chain takes one max parallelism from its operators' stored ones, and which one is up to chance. */
function chainFindings(
  savepoint: Savepoint,
  operator: Operator,
  declared: DeclaredOperator,
  { operators }: JobDeclaration,
): Finding[] {
  const { inputs = [], key, maxParallelism, parallelism, at } = declared;
  const head = inputs.length === 1 && !key ? operators[inputs[0]!]! : undefined;
  if (!head?.id.known || !maxParallelism.known || maxParallelism.value !== null) return [];
  if (head.parallelism.known && parallelism.known && head.parallelism.value !== parallelism.value) return [];
  const { value: id } = head.id;
  const stored = savepoint.operators.find((one) => one.id === id);
  // With equal parallelisms before, they were no chain then and are none now.
  if (!stored || stored.maxParallelism === operator.maxParallelism || stored.parallelism === operator.parallelism)
    return [];
  const message = `It may now be chained to its input, whose stored max parallelism is ${stored.maxParallelism}, not ${operator.maxParallelism}.`;
  const mends = [maxParallelismFix(operator, stored.maxParallelism)];
  return [doubt('max-parallelism', message, { operator: operator.id, at, mends })];
}

export function matchOperator(savepoint: Savepoint, operator: Operator, job: TargetJob): Finding[] {
  const { declaration, plan } = job;
  if (!declaration) {
    const { drop, to } = operatorRule(plan, operator);
    const isGone = drop === true || to !== undefined;
    return isGone ? unmatchedOperator(savepoint, operator, job) : maxParallelismFindings(operator, undefined, plan);
  }
  const declared = matchingOperator(declaration, EMPTY_PLAN, operator);
  if (!declared) return unmatchedOperator(savepoint, operator, job);
  const ofMax = maxParallelismFindings(operator, declared, plan);
  const key = operator.states.some(({ kind }) => isKeyed(kind)) ? declared.key?.type : undefined;
  return [
    ...(ofMax.length > 0
      ? ofMax
      : [...parallelismFindings(operator, declared), ...chainFindings(savepoint, operator, declared, declaration)]),
    ...(key?.known === false ? [gapDoubt('The type of its key is not known', key, { operator: operator.id })] : []),
  ];
}

export interface StateMatch {
  readonly isDeclared: boolean;
  readonly findings: readonly Finding[];
  /** Where the new job declares it, or else its operator. */
  readonly at?: CodeLocation | undefined;
}

export function matchState(savepoint: Savepoint, operator: Operator, state: State, job: TargetJob): StateMatch {
  const { declaration, plan } = job;
  const { drop, to } = stateRule(plan, operator, state.name);
  const newOperator = declaration && matchingOperator(declaration, plan, operator);
  const matching = declaration && matchingState(declaration, { ...plan, states: [] }, operator, state);
  const at = matching?.at ?? newOperator?.at;
  if (newOperator ? !matching : drop === true || to !== undefined) {
    // An id that has shifted can land on another operator.
    const isStranger = newOperator?.states.every(({ name }) => operator.states.every((old) => old.name !== name));
    const moved = isStranger ? counterpartFixes(savepoint, operator, job) : [];
    const mends = [...moved, ...undeclaredFixes(operator, state, newOperator)];
    const [gap] = newOperator?.gaps ?? [];
    const loss = drop ? undefined : stateLoss('state-undeclared', operator, state.name);
    const finding = gap
      ? gapDoubt('Whether the new job declares it is not known', gap, { mends })
      : warning('no-partner', UNDECLARED, { mends, loss, at });
    return { isDeclared: false, findings: [finding], at };
  }
  if (matching?.kind === state.kind && isOrphaned(operator, state, newOperator)) {
    const mends = [stateFix('Drop the state', { operator, state }, { drop: true })];
    const loss = drop ? undefined : stateLoss('state-undeclared', operator, state.name);
    return { isDeclared: true, findings: [warning('no-partner', ORPHANED_WINDOWS, { mends, loss, at })], at };
  }
  if (!matching || matching.kind === state.kind) {
    const isUnknown = matching?.schema.known === false;
    return {
      isDeclared: true,
      findings: isUnknown ? [gapDoubt('Its new type is not known', matching.schema)] : [],
      at,
    };
  }
  const fails = onBoth({
    failsAt: 'declare',
    exception: isKeyed(state.kind)
      ? 'IllegalStateException: Incompatible key/value state types'
      : 'IllegalStateException',
  });
  const mends = [stateFix('Drop the state', { operator, state }, { drop: true })];
  const message = `The state changes its kind from ${state.kind} to ${matching.kind}.`;
  return { isDeclared: false, findings: [failure('kind-changed', message, fails, { mends, at })], at };
}
