import type { HoldsNull } from '../families/evolution/stored-types.ts';
import type { SourceText } from '../java/library.ts';
import type { ValuePath } from '../model/value.ts';
import { mergePlan, type PlanPatch } from '../plan/merge.ts';
import { renamedClass } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import { parsePlan, planText } from '../plan/text.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { adoptSources } from './adopt-sources.ts';
import { checkClassName, type ClassEdit, editClass, refuseKeyClass, withRenamedSources } from './edit-class.ts';
import { operatorId, withoutStep } from './steps.ts';

export type PlanEdit =
  | { readonly kind: 'merge'; readonly patch: PlanPatch }
  /** `at` is that of a `PlanStep`. */
  | { readonly kind: 'remove'; readonly at: ValuePath }
  | { readonly kind: 'member'; readonly stored: string; readonly edit: ClassEdit }
  | { readonly kind: 'rename-class'; readonly stored: string; readonly to: string }
  /** A SQL column is declared anew, so what the plan said of it no longer holds. */
  | { readonly kind: 'column'; readonly operator: string; readonly state: string; readonly column: string }
  | { readonly kind: 'add-sources'; readonly sources: readonly SourceText[] };

/** A patch may name an operator by its id where the plan has its uid. Rules join only under one name. */
export function merged(savepoint: Savepoint, plan: Plan, patch: PlanPatch): Plan {
  const used = [
    ...(plan.operators ?? []).map(({ from }) => from),
    ...[...(plan.states ?? []), ...(plan.kafka ?? []), ...(plan.sql ?? [])].map(({ operator }) => operator),
  ];
  const nameOf = (name: string): string =>
    used.find((other) => operatorId(savepoint, other) === operatorId(savepoint, name)) ?? name;
  const named = <Rule extends { operator: string }>(rules: Rule[] | undefined): Rule[] | undefined =>
    rules?.map((rule) => ({ ...rule, operator: nameOf(rule.operator) }));
  const [kafka, sql] = [named(patch.kafka), named(patch.sql)];
  // A later offset, column type or layout takes the place of the earlier one.
  const kept = <Rule>(
    old: Rule[] | undefined,
    added: Rule[] | undefined,
    id: (rule: Rule) => unknown[],
  ): Rule[] | undefined => old?.filter((rule) => !added?.some((other) => id(other).join('\0') === id(rule).join('\0')));
  return mergePlan(
    {
      ...plan,
      kafka: kept(plan.kafka, kafka, ({ operator, topic, partition }) => [operator, topic, partition]),
      sql: kept(plan.sql, sql, ({ operator, state, column }) => [operator, state, column]),
      serializers: kept(plan.serializers, patch.serializers, (layout) => [layout.class]),
    },
    {
      ...patch,
      operators: patch.operators?.map((rule) => ({ ...rule, from: nameOf(rule.from) })),
      states: named(patch.states),
      kafka,
      sql,
    },
  );
}

function renameClass(savepoint: Savepoint, plan: Plan, stored: string, to: string): Plan {
  refuseKeyClass(savepoint, stored);
  const index = plan.classes?.findIndex((rule) => rule.from === stored && rule.to !== undefined) ?? -1;
  const plain = index < 0 ? plan : withoutStep(plan, ['classes', index, 'to']);
  return renamedClass(plain, stored) === to ? plain : mergePlan(plain, { classes: [{ from: stored, to }] });
}

function withoutColumn(savepoint: Savepoint, plan: Plan, edit: PlanEdit & { kind: 'column' }): Plan {
  const isOfColumn = ({ operator, state, column }: NonNullable<Plan['sql']>[number]): boolean =>
    operatorId(savepoint, operator) === edit.operator &&
    column === edit.column &&
    (state === edit.state || column.startsWith('key.'));
  return { ...plan, sql: plan.sql?.filter((rule) => !isOfColumn(rule)) };
}

async function edited(savepoint: Savepoint, plan: Plan, edit: PlanEdit, holdsNull: HoldsNull): Promise<Plan> {
  if (edit.kind === 'member') return editClass(savepoint, plan, edit.stored, edit.edit, holdsNull);
  if (edit.kind === 'column') return withoutColumn(savepoint, plan, edit);
  if (edit.kind === 'add-sources') return adoptSources(savepoint, plan, edit.sources);
  const next =
    edit.kind === 'merge'
      ? merged(savepoint, plan, edit.patch)
      : edit.kind === 'remove'
        ? withoutStep(plan, edit.at)
        : renameClass(savepoint, plan, edit.stored, edit.to);
  if (edit.kind !== 'remove')
    for (const { to } of [...(next.classes ?? []), ...(next.packages ?? [])]) if (to !== undefined) checkClassName(to);
  return withRenamedSources(savepoint, plan, next);
}

/** The plan after one edit, as it would be read from its file. Throws `InputError` for an edit that is refused. */
export async function editPlan(savepoint: Savepoint, plan: Plan, edit: PlanEdit, holdsNull: HoldsNull): Promise<Plan> {
  const members = Object.entries(await edited(savepoint, plan, edit, holdsNull));
  const filled = members.filter(([, member]) => !Array.isArray(member) || member.length > 0);
  return parsePlan(planText(Object.fromEntries(filled) as Plan), 'The plan');
}
