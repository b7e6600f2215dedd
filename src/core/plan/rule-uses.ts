import { namesOperator, type OperatorIdentity } from '../model/operator-id.ts';
import type { ValuePath } from '../model/value.ts';
import type { FieldRule, Plan, StateRule } from './schema.ts';

/** What became of one step of a plan, at one place where it could act. */
export type RuleUse =
  /** It is applied, and the new job calls for it. */
  | { readonly kind: 'needed' }
  /** It is applied or holds already, though the new job would do without. */
  | { readonly kind: 'optional' }
  /** There is nothing for it to do here. It may still act elsewhere. */
  | { readonly kind: 'idle'; readonly reason: string }
  /** Values that it speaks of would go without it, whatever it does elsewhere. */
  | { readonly kind: 'impossible'; readonly reason: string };

export const NEEDED: RuleUse = { kind: 'needed' };
export const OPTIONAL: RuleUse = { kind: 'optional' };
export const idle = (reason: string): RuleUse => ({ kind: 'idle', reason });
export const impossible = (reason: string): RuleUse => ({ kind: 'impossible', reason });

/** Of two uses of one step, the later in this list counts. */
const RANKS: readonly RuleUse['kind'][] = ['idle', 'optional', 'needed', 'impossible'];

/** The code that applies a step says so here. A step that nothing speaks for is not applied, and stops the export. */
export class RuleUses {
  private readonly byStep = new Map<string, readonly [at: ValuePath, use: RuleUse]>();

  get all(): (readonly [at: ValuePath, use: RuleUse])[] {
    return [...this.byStep.values()];
  }

  of(at: ValuePath): RuleUse | undefined {
    return this.byStep.get(at.join('\0'))?.[1];
  }

  /** `at` is that of a `PlanStep`, or absent where the plan has no such step. */
  note(at: ValuePath | undefined, use: RuleUse): void {
    if (!at) return;
    const known = this.of(at);
    if (!known || RANKS.indexOf(use.kind) > RANKS.indexOf(known.kind)) this.byStep.set(at.join('\0'), [at, use]);
  }
}

/** Without `within`, the rule as a whole, which asks for a plain rewrite. */
export function classStep({ classes = [] }: Plan, storedClass: string, ...within: ValuePath): ValuePath | undefined {
  const index = classes.findIndex(({ from }) => from === storedClass);
  return index < 0 ? undefined : ['classes', index, ...within];
}

/** `rule` is the plan's own object. */
export function fieldStep({ classes = [] }: Plan, rule: FieldRule, member: keyof FieldRule): ValuePath | undefined {
  const index = classes.findIndex(({ fields }) => fields?.includes(rule));
  return index < 0 ? undefined : ['classes', index, 'fields', classes[index]!.fields!.indexOf(rule), member];
}

export function stateStep(
  { states = [] }: Plan,
  operator: OperatorIdentity,
  state: string,
  member: keyof StateRule,
): ValuePath | undefined {
  const index = states.findIndex(
    (rule) => rule.state === state && rule[member] !== undefined && namesOperator(rule.operator, operator),
  );
  return index < 0 ? undefined : ['states', index, member];
}

/** The steps that can give a stored class another name: its own, those of its outer classes and of its packages. */
export function renamingSteps({ classes = [], packages = [] }: Plan, storedClass: string): ValuePath[] {
  const name = storedClass.replace(/^\[+L(.+);$/, '$1');
  return [
    ...classes.flatMap(({ from, to }, index) =>
      to !== undefined && `${name}$`.startsWith(`${from}$`) ? [['classes', index, 'to']] : [],
    ),
    ...packages.flatMap(({ from }, index) => (name.startsWith(`${from}.`) ? [['packages', index]] : [])),
  ];
}
