import { toJson } from '../model/value.ts';
import type { Plan } from './schema.ts';

/** A change to a plan, such as the mend of a problem. */
export type PlanPatch = Omit<Plan, 'version'>;

/** Rules with the same identity become one. */
function mergeRules<Rule>(
  base: readonly Rule[] | undefined,
  added: readonly Rule[] | undefined,
  identity: (rule: Rule) => string,
  deep?: (base: Rule, added: Rule) => Partial<Rule>,
): Rule[] | undefined {
  if (!base || !added) return (base ?? added)?.slice();
  const rules = [...base];
  for (const rule of added) {
    const at = rules.findIndex((known) => identity(known) === identity(rule));
    if (at < 0) rules.push(rule);
    else rules[at] = withoutAbsent({ ...rules[at]!, ...rule, ...deep?.(rules[at]!, rule) });
  }
  return rules;
}

function appended<Item>(base: readonly Item[] | undefined, added: readonly Item[] | undefined): Item[] | undefined {
  return base || added ? [...(base ?? []), ...(added ?? [])] : undefined;
}

function withoutAbsent<Members extends object>(members: Members): Members {
  return Object.fromEntries(Object.entries(members).filter(([, member]) => member !== undefined)) as Members;
}

export function mergePlan(plan: Plan, patch: PlanPatch): Plan {
  return withoutAbsent({
    ...plan,
    ...patch,
    sources: mergeRules(plan.sources, patch.sources, ({ name }) => name),
    packages: mergeRules(plan.packages, patch.packages, ({ from }) => from),
    classes: mergeRules(
      plan.classes,
      patch.classes,
      ({ from }) => from,
      (base, added) => ({
        fields: mergeRules(base.fields, added.fields, ({ field }) => field),
        constants: (base.constants ?? added.constants) && { ...base.constants, ...added.constants },
      }),
    ),
    operators: mergeRules(
      plan.operators,
      patch.operators,
      ({ from }) => from,
      (base, added) => ({ delete: mergeRules(base.delete, added.delete, ({ key }) => toJson(key)) }),
    ),
    states: mergeRules(
      plan.states,
      patch.states,
      ({ operator, state }) => `${operator}\0${state}`,
      (base, added) => ({
        delete: appended(base.delete, added.delete),
        set: appended(base.set, added.set),
      }),
    ),
    kafka: appended(plan.kafka, patch.kafka),
    sql: appended(plan.sql, patch.sql),
    serializers: appended(plan.serializers, patch.serializers),
    acceptLoss: (plan.acceptLoss ?? patch.acceptLoss) && [...new Set(appended(plan.acceptLoss, patch.acceptLoss))],
  });
}
