import * as v from 'valibot';
import { LIMITS } from '../../io/limits.ts';
import { TIME_DOMAINS } from '../../model/job-declaration.ts';
import { OPERATOR_STATE_KINDS } from '../../model/state-schema.ts';
import { digestOf } from './held-classes.ts';

// A description as it is stored. Teams commit these files, so every version that was released must keep opening.

export const FORMAT = 'savepoint-explorer description';
export const DESCRIPTION_VERSION = 1;

const GapSchema = v.strictObject({
  reason: v.string(),
  in: v.optional(v.string()),
  needs: v.optional(v.picklist(['main', 'arguments', 'settings', 'classes', 'flink-lib'])),
});

const count = (most: number): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(most));
const Id = v.pipe(v.string(), v.regex(/^[\da-f]{32}$/));
const Time = v.picklist(TIME_DOMAINS);
const Texts = v.array(v.string());
const Flag = v.optional(v.literal(true));
const TextsByName = v.optional(v.record(v.string(), v.string()));

/** Each names an entry of `types`. */
const SLOTS = {
  key: v.optional(v.string()),
  namespace: v.optional(v.string()),
  mapKey: v.optional(v.string()),
  value: v.optional(v.string()),
};

const StateSchema = v.strictObject({
  name: v.string(),
  kind: v.picklist(['value', 'list', 'map', 'reducing', 'aggregating', 'timer', ...OPERATOR_STATE_KINDS]),
  ...SLOTS,
  javaType: v.optional(v.string()),
  ttlMillis: v.optional(v.pipe(v.string(), v.regex(/^-?\d{1,19}$/))),
  lazy: Flag,
  asynchronous: Flag,
  inOtherSubtasks: v.optional(v.array(v.strictObject(SLOTS))),
  unknown: v.optional(GapSchema),
});

const OperatorSchema = v.strictObject({
  id: v.nullable(Id),
  uid: v.nullable(v.string()),
  name: v.nullable(v.string()),
  class: v.optional(v.string()),
  windows: v.optional(v.strictObject({ time: v.optional(Time), firesOn: v.array(Time) })),
  uidHash: v.optional(v.string()),
  parallelism: v.nullable(count(2 ** 31)),
  /** What a savepoint holds. */
  maxParallelism: v.nullable(count(2 ** 31)),
  setsMaxParallelism: v.nullable(v.boolean()),
  /** As `labelsOf` names them. */
  inputs: v.optional(Texts),
  key: v.optional(
    v.strictObject({
      type: v.nullable(v.string()),
      selectors: v.array(v.union([v.string(), GapSchema])),
      hashes: v.optional(v.array(v.nullable(v.number()))),
    }),
  ),
  alsoHolds: v.optional(v.array(v.picklist(['coordinator', 'raw-state']))),
  states: v.array(StateSchema),
  /** Why a member is null, and why there may be more states. */
  unknown: v.optional(
    v.strictObject({
      id: v.optional(GapSchema),
      parallelism: v.optional(GapSchema),
      maxParallelism: v.optional(GapSchema),
      key: v.optional(GapSchema),
      hashes: v.optional(GapSchema),
      states: v.optional(v.array(GapSchema)),
    }),
  ),
});

export const DescriptionSchema = v.strictObject({
  format: v.literal(FORMAT),
  version: v.literal(DESCRIPTION_VERSION),
  flink: v.string(),
  mainClass: v.optional(v.string()),
  unknown: v.optional(v.array(GapSchema)),
  operators: v.pipe(v.array(OperatorSchema), v.maxLength(10 * LIMITS.operators)),
  /** `outline` is for people. `snapshot` is Flink's own serializer snapshot, in base64. */
  types: v.record(v.string(), v.strictObject({ outline: v.optional(Texts), snapshot: v.pipe(v.string(), v.base64()) })),
  classes: v.optional(
    v.record(
      v.string(),
      v.strictObject({
        kind: v.picklist(['class', 'record', 'enum', 'interface']),
        isAbstract: Flag,
        isFinal: Flag,
        typeParameters: v.optional(Texts),
        superclass: v.optional(v.string()),
        fields: TextsByName,
        constants: v.optional(Texts),
        subclasses: v.optional(Texts),
        code: TextsByName,
      }),
    ),
  ),
  seen: v.optional(v.record(v.string(), v.strictObject({ nulls: Texts, subclasses: Texts }))),
  checksum: v.string(),
});

export type StoredDescription = v.InferOutput<typeof DescriptionSchema>;
export type StoredOperator = StoredDescription['operators'][number];
export type StoredState = StoredOperator['states'][number];
export type StoredGap = v.InferOutput<typeof GapSchema>;
export type StoredSlots = NonNullable<StoredState['inOtherSubtasks']>[number];

export const byText = (left: string, right: string): number => Number(left > right) - Number(left < right);

/** Of the content alone, so that a formatter may change the spacing and the order of members. */
export function checksumOf(json: object): string {
  const sorted = (_name: string, value: unknown): unknown =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => byText(left, right)))
      : value;
  return digestOf(JSON.stringify({ ...json, checksum: undefined }, sorted));
}

/** Gives each name as it is the first time, and with a number from then on. */
export function numbering(): (name: string) => string {
  const [taken, counts] = [new Set<string>(), new Map<string, number>()];
  return (name) => {
    let own = name;
    while (taken.has(own)) own = `${name} #${counts.set(name, (counts.get(name) ?? 1) + 1).get(name)}`;
    taken.add(own);
    return own;
  };
}

/** What `inputs` calls each operator. */
export function labelsOf(operators: readonly Pick<StoredOperator, 'id' | 'uid' | 'name'>[]): string[] {
  const numbered = numbering();
  return operators.map(({ id, uid, name }) => numbered(uid ?? id ?? name ?? 'unknown'));
}
