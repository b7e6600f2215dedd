import { shortName } from '../java/type-text.ts';
import { namesOperator, operatorCalled } from '../model/operator-id.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { excerpt, type ValuePath } from '../model/value.ts';
import { conditionsText } from '../plan/conditions.ts';
import type { ClassRule, Deletion, OperatorRule, Plan, StateRule } from '../plan/schema.ts';
import { nameText } from '../migrate/repairs/entry-name.ts';

/** One thing that a plan says, in words. */
export interface PlanStep {
  /** Where it is in the plan. */
  readonly at: ValuePath;
  readonly text: string;
  /** The id, or the plan's own word for an operator that the savepoint lacks. */
  readonly operator?: string | undefined;
  readonly state?: string | undefined;
  /** The stored class, and its field or constant. */
  readonly className?: string | undefined;
  readonly member?: string | undefined;
}

type Told = Omit<PlanStep, 'operator' | 'state'>;

/** A step for each member that the rule has. */
function told<Rule extends object>(
  rule: Rule,
  at: ValuePath,
  words: { readonly [Member in keyof Rule]?: (value: Exclude<Rule[Member], undefined>) => string },
): Told[] {
  return (Object.keys(words) as (keyof Rule & string)[]).flatMap((member) =>
    rule[member] === undefined ? [] : [{ at: [...at, member], text: words[member]!(rule[member] as never) }],
  );
}

function classSteps(rule: ClassRule, at: ValuePath): Told[] {
  const fields = (rule.fields ?? []).flatMap((field, index) =>
    told(field, [...at, 'fields', index], {
      from: (from) => `${field.field} takes the values of ${from}`,
      convert: (is) => `${is ? 'Convert' : 'Do not convert'} ${field.field} to its new type`,
      default: (value) => `${field.field} starts as ${excerpt(value)}`,
      whenNull: (value) => `A null in ${field.field} becomes ${excerpt(value)}`,
    }).map((step) => ({ ...step, member: field.field })),
  );
  const constants = Object.entries(rule.constants ?? {}).map(([from, to]) => ({
    at: [...at, 'constants', from],
    text: `${from} becomes ${to}`,
    member: from,
  }));
  const steps = [...told(rule, at, { to: (to) => `The class is now ${to}` }), ...fields, ...constants];
  const all = steps.length > 0 ? steps : [{ at, text: `Rewrite ${shortName(rule.from)} as its new class` }];
  return all.map((step) => ({ ...step, className: rule.from }));
}

function deletionText({ where = [], lastAccessBefore, ...name }: Deletion): string {
  const parts = [
    nameText(name),
    conditionsText(where),
    lastAccessBefore === undefined ? '' : `a last access before ${excerpt(lastAccessBefore)}`,
  ];
  return `Delete entries with ${parts.filter(Boolean).join(' and ')}`;
}

function stateSteps(rule: StateRule, at: ValuePath): Told[] {
  return [
    ...told(rule, at, {
      to: (to) => `Rename the state to ${to}`,
      drop: (is) => `${is ? 'Drop' : 'Keep'} the state`,
      type: (type) => `The new job declares it as ${type}`,
      convert: (is) => `${is ? 'Convert' : 'Do not convert'} its values to the new type`,
      ttl: (is) => `The new job declares it ${is ? 'with' : 'without'} TTL`,
      lastAccess: (time) => `Entries get the last access ${excerpt(time)}`,
      distinct: (is) => `${is ? 'Remove' : 'Keep'} repeated elements`,
    }),
    ...(rule.delete ?? []).map((one, index) => ({ at: [...at, 'delete', index], text: deletionText(one) })),
    ...(rule.set ?? []).map((one, index) => ({
      at: [...at, 'set', index],
      text: `Set ${one.field ?? 'the value'} to ${excerpt(one.value)} at ${nameText(one)}${one.element === undefined ? '' : `, element ${one.element}`}`,
    })),
  ];
}

const operatorSteps = (rule: OperatorRule, at: ValuePath): Told[] => [
  ...told(rule, at, {
    to: (to) =>
      `Give it the ${operatorCalled(to).uid === null ? 'id' : 'uid'} ${to === to.trim() ? to : JSON.stringify(to)}`,
    drop: (is) => `${is ? 'Drop' : 'Keep'} the operator`,
    maxParallelism: (count) => `Change max parallelism to ${count}`,
  }),
  ...(rule.delete ?? []).map(({ key }, index) => ({
    at: [...at, 'delete', index],
    text: `Delete the key ${excerpt(key)} from every state and timer`,
  })),
];

export function operatorId({ operators }: Savepoint, name: string): string {
  return operators.find((operator) => namesOperator(name, operator))?.id ?? name;
}

export function planSteps(savepoint: Savepoint, plan: Plan): PlanStep[] {
  const placed = (steps: readonly Told[], operator: string, state?: string): PlanStep[] =>
    steps.map((step) => ({ ...step, operator: operatorId(savepoint, operator), state }));
  const { packages = [], classes = [], operators = [], states = [], kafka = [], sql = [], serializers = [] } = plan;
  return [
    ...packages.map(({ from, to }, index) => ({ at: ['packages', index], text: `Move the package ${from} to ${to}` })),
    ...classes.flatMap((rule, index) => classSteps(rule, ['classes', index])),
    ...operators.flatMap((rule, index) => placed(operatorSteps(rule, ['operators', index]), rule.from)),
    ...states.flatMap((rule, index) => placed(stateSteps(rule, ['states', index]), rule.operator, rule.state)),
    ...kafka.flatMap(({ operator, topic, partition, offset, remove }, index) => {
      const which = partition === undefined ? `every partition of ${topic}` : `${topic}-${partition}`;
      const text = remove ? `Remove the topic ${topic}` : `Read ${which} from ${excerpt(offset)}`;
      return placed([{ at: ['kafka', index], text }], operator);
    }),
    ...sql.flatMap(({ operator, state, column, type }, index) =>
      placed([{ at: ['sql', index], text: `Declare ${column} as ${type}`, member: column }], operator, state),
    ),
    ...serializers.map((layout, index) => ({ at: ['serializers', index], text: `Read ${layout.class} by its layout` })),
    ...(plan.acceptLoss ?? []).map((name, index) => ({
      at: ['acceptLoss', index],
      text: name === 'all' ? 'Accept every loss' : `Accept the loss ${name}`,
    })),
  ];
}

/** The members that say what a rule is about. A rule with no others says nothing. */
const SUBJECTS: Readonly<Record<string, readonly string[]>> = {
  classes: ['from'],
  fields: ['field'],
  operators: ['from', 'keepSpaces'],
  states: ['operator', 'state', 'keepSpaces'],
};

function without(node: unknown, [step, ...rest]: ValuePath, subject: readonly string[] = []): unknown {
  if (step === undefined) return undefined;
  if (Array.isArray(node)) {
    const items = node.map((item, index) => (index === step ? without(item, rest, subject) : item));
    const left = items.filter((item) => item !== undefined);
    return left.length > 0 ? left : undefined;
  }
  const left = Object.entries(node as object)
    .map(([name, member]) => [name, name === step ? without(member, rest, SUBJECTS[name]) : member] as const)
    .filter(([, member]) => member !== undefined);
  return left.some(([name]) => !subject.includes(name)) ? Object.fromEntries(left) : undefined;
}

/** The plan without one step, and without the rules that this leaves empty. */
export function withoutStep(plan: Plan, at: ValuePath): Plan {
  return without(plan, at) as Plan;
}
