import type { OperatorIdentity } from '../model/operator-id.ts';
import { toJson, type Value } from '../model/value.ts';
import type { Members, RuleDeclaration } from './declaration.ts';
import { type Plan, RULES } from './schema.ts';
import { operatorId } from './steps.ts';

/** A change to a plan, such as the fix of a problem. */
export type PlanPatch = Omit<Plan, 'version'>;

type Declared = RuleDeclaration['members'];

const isEqual = (left: unknown, right: unknown): boolean =>
  left === right || (left !== undefined && right !== undefined && toJson(left as Value) === toJson(right as Value));

const isSameRule = ({ identity }: RuleDeclaration, left: Members, right: Members): boolean =>
  identity.every((name) => isEqual(left[name], right[name]));

function mergeRules(
  declaration: RuleDeclaration,
  base: readonly Members[] = [],
  added: readonly Members[] = [],
): Members[] {
  if (declaration.merge === 'append') return [...base, ...added];
  if (declaration.merge === 'once') return [...new Set([...base, ...added])];
  return added.reduce<Members[]>(
    (rules, rule) => {
      const isSame = (known: Members): boolean => isSameRule(declaration, known, rule);
      const at = declaration.merge === 'join' ? rules.findIndex(isSame) : -1;
      if (at < 0) return [...rules.filter((known) => !isSame(known)), rule];
      return rules.with(at, joined(declaration.members, rules[at]!, rule));
    },
    [...base],
  );
}

/** A member that is given as `undefined` is taken away, unless it is a list or a map. */
function joined(members: Declared, base: Members, added: Members): Members {
  const all = { ...base, ...added };
  for (const [name, member] of Object.entries(members)) {
    const [earlier, later] = [base[name], added[name]];
    if (member === 'detail' || (earlier ?? later) === undefined) continue;
    if ('items' in member) all[name] = mergeRules(member.items, earlier as Members[], later as Members[]);
    if ('entries' in member) all[name] = { ...(earlier as Members), ...(later as Members) };
  }
  return Object.fromEntries(Object.entries(all).filter(([, held]) => held !== undefined));
}

/** A patch may name an operator by its id where the plan has its uid. Rules meet only under one name. */
function inPlansWords(plan: Members, patch: Members, operators: readonly OperatorIdentity[]): Members {
  const lists = Object.entries(RULES).flatMap(([list, { items }]) =>
    items.about?.operator === undefined ? [] : [{ list, member: items.about.operator }],
  );
  const rulesOf = (holder: Members, list: string): Members[] => (holder[list] as Members[] | undefined) ?? [];
  const used = lists.flatMap(({ list, member }) => rulesOf(plan, list).map((rule) => rule[member] as string));
  const wordFor = (name: string): string =>
    used.find((other) => operatorId({ operators }, other) === operatorId({ operators }, name)) ?? name;
  const renamed = lists
    .filter(({ list }) => patch[list])
    .map(({ list, member }) => [
      list,
      rulesOf(patch, list).map((rule) => ({ ...rule, [member]: wordFor(rule[member] as string) })),
    ]);
  return { ...patch, ...Object.fromEntries(renamed) };
}

/** With the savepoint's `operators`, a uid and its id count as one name. */
export function mergePlan(plan: Plan, patch: PlanPatch, operators: readonly OperatorIdentity[] = []): Plan {
  return joined(RULES, plan, inPlansWords(plan, patch, operators)) as Plan;
}

function holdsMembers(members: Declared, base: Members, added: Members, asked: string | undefined): boolean {
  if (asked !== undefined && asked in members && base[asked] === undefined) return false;
  return Object.entries(added).every(([name, later]) => {
    const [member = 'detail', earlier] = [members[name], base[name]];
    if (member === 'detail' || 'describe' in member) return isEqual(earlier, later);
    if ('entries' in member)
      return Object.entries(later ?? {}).every(([key, held]) => (earlier as Members | undefined)?.[key] === held);
    const holds = (known: Members, rule: Members): boolean =>
      member.items.merge === 'once'
        ? known === rule
        : isSameRule(member.items, known, rule) && holdsMembers(member.items.members, known, rule, asked);
    return ((later ?? []) as Members[]).every((rule) =>
      ((earlier ?? []) as Members[]).some((known) => holds(known, rule)),
    );
  });
}

/** Whether the plan says all that the patch does, and gives any value to the `asked` member of the patch's rule. */
export function holdsPatch(
  plan: Plan,
  patch: PlanPatch,
  operators: readonly OperatorIdentity[],
  asked?: string,
): boolean {
  return holdsMembers(RULES, plan, inPlansWords(plan, patch, operators), asked);
}
