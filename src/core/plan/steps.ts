import { namesOperator, type OperatorIdentity } from '../model/operator-id.ts';
import { toJson, type Value, type ValuePath } from '../model/value.ts';
import type { Members, RuleDeclaration, StepDeclaration, Subject } from './declaration.ts';
import { type Plan, RULES } from './schema.ts';

/** One thing that a plan says, in words. */
export interface PlanStep extends Subject {
  /** Where it is in the plan. */
  readonly at: ValuePath;
  /** The same wherever it comes to stand in the plan. */
  readonly id: string;
  readonly text: string;
  /** As it is declared, or `off` for such as `"drop": false`, which asks for what happens anyway. */
  readonly applied: StepDeclaration<never>['applied'] | 'off';
  readonly allowsDrop: boolean;
}

interface HasOperators {
  readonly operators: readonly OperatorIdentity[];
}

type Declared = RuleDeclaration['members'];

export function operatorId({ operators }: HasOperators, name: string): string {
  return operators.find((operator) => namesOperator(name, operator))?.id ?? name;
}

const idOf = (...parts: unknown[]): string => toJson(parts.map((part) => part ?? null) as Value);

function stepOf<Told extends unknown[]>(
  declared: StepDeclaration<Told>,
  at: ValuePath,
  id: string,
  ...told: Told
): PlanStep {
  const applied = declared.isSwitch && told[0] === false ? 'off' : declared.applied;
  return { at, id, text: declared.describe(...told), applied, allowsDrop: declared.allowsDrop ?? false };
}

function memberSteps(members: Declared, rule: Members, at: ValuePath): PlanStep[] {
  return Object.entries(members).flatMap(([name, member]) => {
    const held = rule[name];
    if (held === undefined || member === 'detail') return [];
    if ('describe' in member) return stepOf(member, [...at, name], idOf(name, held), held, rule);
    if ('items' in member)
      return (held as Members[]).flatMap((item, index) => ruleSteps(member.items, item, [...at, name, index]));
    return Object.entries(held as Members).map(([key, value]) => ({
      ...stepOf(member.entries, [...at, name, key], idOf(name, key, value), key, value),
      member: key,
    }));
  });
}

function ruleSteps(
  { identity, members, alone, about = {} }: RuleDeclaration,
  rule: Members,
  at: ValuePath,
): PlanStep[] {
  const own = memberSteps(members, rule, at);
  const steps = own.length > 0 || alone === 'nothing' ? own : [stepOf(alone, at, idOf(rule), rule)];
  const subject: Subject = Object.fromEntries(Object.entries(about).map(([part, name]) => [part, rule[name]]));
  const ruleId = idOf(at.at(-2), ...identity.map((name) => rule[name]));
  return steps.map((step) => ({ ...subject, ...step, id: ruleId + step.id }));
}

export function planSteps(savepoint: HasOperators, plan: Plan): PlanStep[] {
  return memberSteps(RULES, plan, []).map((step) =>
    step.operator === undefined ? step : { ...step, operator: operatorId(savepoint, step.operator) },
  );
}

/** `at` leads from a rule to one of its steps. Nothing is left of a list or a map that it empties. */
function without(members: Declared, rule: Members, [name, key, ...rest]: ValuePath): Members {
  const [member, held] = [members[name!], rule[name!]];
  let left: object = [];
  if (typeof member === 'object' && 'items' in member) {
    left = (held as Members[]).flatMap((item, index) => {
      if (index !== key) return [item];
      if (rest.length === 0) return [];
      const less = without(member.items.members, item, rest);
      const saysMore = Object.entries(member.items.members).some(
        ([other, is]) => is !== 'detail' && less[other] !== undefined,
      );
      return saysMore ? [less] : [];
    });
  } else if (key !== undefined) {
    left = Object.fromEntries(Object.entries(held as Members).filter(([other]) => other !== key));
  }
  const changed = { ...rule, [name!]: Object.keys(left).length > 0 ? left : undefined };
  return Object.fromEntries(Object.entries(changed).filter(([, value]) => value !== undefined));
}

/** The plan without one step, and without the rules that this leaves empty. */
export function withoutStep(plan: Plan, at: ValuePath): Plan {
  return without(RULES, plan, at) as Plan;
}
