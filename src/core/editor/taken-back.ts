import { unknownLosses } from '../check/accepted-names.ts';
import { InputError } from '../io/errors.ts';
import type { TargetJobInput } from '../job/model.ts';
import { makeTargetJob } from '../job/target-job.ts';
import { planMigration } from '../migrate/planning.ts';
import type { RuleUses } from '../plan/rule-uses.ts';
import type { Plan } from '../plan/schema.ts';
import { type PlanStep, planSteps, withoutStep } from '../plan/steps.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';

// A rule answers a change in the new job. Once that change is taken back, by whichever way of editing, the rule goes too.

const stepId = ({ id }: PlanStep): string => id;

/** Nothing for a plan that cannot be run. */
async function usesOf(savepoint: Savepoint, input: TargetJobInput, plan: Plan): Promise<RuleUses | undefined> {
  try {
    return (await planMigration(savepoint, await makeTargetJob(savepoint, { ...input, plan }))).log.uses;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function without(savepoint: Savepoint, plan: Plan, steps: readonly PlanStep[]): Plan {
  return steps.map(stepId).reduce((left, id) => {
    const step = planSteps(savepoint, left).find((one) => one.id === id);
    return step ? withoutStep(left, step.at) : left;
  }, plan);
}

/** The steps that name a member which is not there any more, or give it a value that it cannot hold. */
async function brokenSteps(savepoint: Savepoint, input: TargetJobInput): Promise<PlanStep[] | undefined> {
  const suspects = planSteps(savepoint, input.plan).filter(({ className, member }) => className && member);
  const runsWithout = (steps: readonly PlanStep[]): Promise<RuleUses | undefined> =>
    usesOf(savepoint, input, without(savepoint, input.plan, steps));
  if (suspects.length === 0 || !(await runsWithout(suspects))) return undefined;
  let broken = suspects;
  for (const step of suspects) {
    const others = broken.filter((other) => other !== step);
    if (await runsWithout(others)) broken = others;
  }
  return broken;
}

/** The steps that accept a loss which the new job does not have. */
async function pastLosses(savepoint: Savepoint, input: TargetJobInput, plan: Plan): Promise<PlanStep[]> {
  const { acceptLoss } = plan;
  if (!acceptLoss) return [];
  const { unknown } = await unknownLosses(savepoint, await makeTargetJob(savepoint, { ...input, plan }));
  return planSteps(savepoint, plan).filter(
    ({ at: [section, index] }) => section === 'acceptLoss' && unknown.includes(acceptLoss[index as number]!),
  );
}

/** The steps that nothing in the new job calls for. Nothing if that cannot be told, as for half-typed source. */
export async function uncalledSteps(savepoint: Savepoint, input: TargetJobInput): Promise<PlanStep[] | undefined> {
  const whole = await usesOf(savepoint, input, input.plan);
  const broken = whole ? [] : await brokenSteps(savepoint, input);
  if (!broken) return undefined;
  const plan = without(savepoint, input.plan, broken);
  const uses = whole ?? (await usesOf(savepoint, input, plan))!;
  const isUncalled = ({ at }: PlanStep): boolean => ['idle', 'optional'].includes(uses.of(at)?.kind ?? '');
  return [...broken, ...planSteps(savepoint, plan).filter(isUncalled), ...(await pastLosses(savepoint, input, plan))];
}

/** What is known of a draft before an edit. */
export interface Earlier {
  /** The ids of steps that a person gave although nothing called for them. Absent where every step was given so. */
  readonly chosen?: readonly string[] | undefined;
  /** For an edit that adds steps: the plan before it. What it adds is chosen. */
  readonly plan?: Plan | undefined;
}

export interface Pruned {
  readonly plan: Plan;
  /** In words. */
  readonly removed: readonly string[];
  /** For the next edit. */
  readonly chosen: readonly string[];
}

/** The plan without the steps whose edits were taken back. Nothing if that cannot be told yet. */
export async function withoutTakenBack(
  savepoint: Savepoint,
  input: TargetJobInput,
  earlier: Earlier,
): Promise<Pruned | undefined> {
  let { plan } = input;
  const before = earlier.plan && planSteps(savepoint, earlier.plan).map(stepId);
  const isChosen = (id: string): boolean =>
    !earlier.chosen || earlier.chosen.includes(id) || (before !== undefined && !before.includes(id));
  const removed: string[] = [];
  // One step may be all that called for another, as TTL does for a time of last access.
  for (;;) {
    const hasRules = [plan.classes, plan.packages, plan.states, plan.acceptLoss].some((rules) => rules?.length);
    const uncalled = hasRules ? await uncalledSteps(savepoint, { ...input, plan }) : [];
    if (!uncalled) return undefined;
    const stale = uncalled.filter((step) => !isChosen(step.id));
    if (stale.length === 0) {
      const present = planSteps(savepoint, plan).map(stepId);
      const chosen = present.filter((id) => earlier.chosen?.includes(id) || uncalled.map(stepId).includes(id));
      return { plan, removed, chosen };
    }
    removed.push(...stale.map(({ text }) => text));
    plan = without(savepoint, plan, stale);
  }
}
