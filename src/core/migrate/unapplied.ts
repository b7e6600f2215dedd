import type { Savepoint } from '../savepoint/savepoint.ts';
import { type PlanStep, planSteps } from '../editor/steps.ts';
import type { MigrationLog } from './log.ts';
import type { TargetJob } from '../job/model.ts';
import type { Plan, StateRule } from '../plan/schema.ts';

/**
 * How an export knows that a member of a state's rule is applied. One that is `noted` needs a word in the ledger's
 * `uses`. One that is `direct` has a step of its own, which applies it to any state that stays, or throws.
 */
const STATE_MEMBERS: Readonly<Record<Exclude<keyof StateRule, 'operator' | 'state'>, 'noted' | 'direct'>> = {
  to: 'direct',
  keepSpaces: 'direct',
  drop: 'direct',
  type: 'noted',
  convert: 'noted',
  ttl: 'noted',
  lastAccess: 'noted',
  delete: 'direct',
  distinct: 'direct',
  set: 'direct',
};

function needsNote({ at: [section, , member] }: PlanStep): boolean {
  if (section === 'states') return STATE_MEMBERS[member as keyof typeof STATE_MEMBERS] === 'noted';
  return section === 'classes' || section === 'packages';
}

/** Such as `"drop": false`, which asks for what happens anyway. */
function isSwitchedOff(plan: Plan, { at }: PlanStep): boolean {
  const value = at.reduce<unknown>((node, name) => (node as Record<string | number, unknown>)[name], plan);
  return value === false && ['drop', 'convert', 'distinct'].includes(at.at(-1) as string);
}

/** Whether the plan leaves out what the step speaks of. */
function droppedAs(drops: readonly PlanStep[], { operator, state }: PlanStep): 'operator' | 'state' | undefined {
  const own = drops.filter((drop) => drop.operator === operator);
  if (own.some((drop) => drop.state === undefined)) return 'operator';
  return own.some((drop) => drop.state === state) ? 'state' : undefined;
}

function isOverruled(steps: readonly PlanStep[], step: PlanStep): boolean {
  const isRival = ({ at, operator, state, member }: PlanStep): boolean =>
    at[0] === 'sql' && operator === step.operator && state === step.state && member === step.member;
  return step.at[0] === 'sql' && steps.findLast(isRival) !== step;
}

/** Where a step is, as errors in a plan's file name places: `classes[0].fields[1].convert`. */
const placeInPlan = ({ at }: PlanStep): string =>
  at.map((name, index) => (typeof name === 'number' ? `[${name}]` : index > 0 ? `.${name}` : name)).join('');

/**
 * Blocks the export for each step of the plan that it does not apply. Values can name classes that no snapshot does, so
 * a step that nothing has spoken of counts only once the entries are read.
 */
export function blockUnapplied(
  savepoint: Savepoint,
  { plan }: TargetJob,
  log: MigrationLog,
  areEntriesRead: boolean,
): void {
  const steps = planSteps(savepoint, plan);
  const drops = steps.filter((step) => step.operator && step.at[2] === 'drop' && !isSwitchedOff(plan, step));
  // What is blocked is not compiled, so its steps have had no chance yet.
  const isComplete = log.blockers.length === 0;

  function whyNot(step: PlanStep): string | undefined {
    if (isSwitchedOff(plan, step)) return undefined;
    const dropped = droppedAs(drops, step);
    // What the new job declares is moot for a state that starts empty, and dropping twice does no harm.
    if (dropped)
      return ['drop', 'type', 'ttl'].includes(step.at[2] as string) ? undefined : `The plan drops the ${dropped}.`;
    if (isOverruled(steps, step)) return 'A later rule declares the same column.';
    if (!needsNote(step)) return undefined;
    const use = log.uses.of(step.at);
    if (use) return 'reason' in use ? use.reason : undefined;
    if (!isComplete || !areEntriesRead) return undefined;
    if (step.at[0] === 'states') return 'The state has no values that it could apply to.';
    if (step.className === undefined) return 'No value that is exported has a class in that package.';
    return `No value that is exported has the class ${step.className}${step.member === undefined ? '' : ` with ${step.member}`}.`;
  }

  for (const step of steps) {
    const reason = whyNot(step);
    if (reason === undefined) continue;
    const { at, text, operator, state } = step;
    const message = `The rule "${text}" (${placeInPlan(step)}) cannot be applied. ${reason}`;
    log.block({ code: 'rule-not-applied', operator, state, message, mends: [], step: { at, text } });
  }
}
