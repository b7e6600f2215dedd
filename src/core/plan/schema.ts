import * as v from 'valibot';
import { LIMITS } from '../io/limits.ts';
import { Conditions } from './conditions.ts';
import { SerializerLayout } from './serializer-layout.ts';
import { KafkaRule } from './kafka-rule.ts';
import { SqlRule } from './sql-rule.ts';
import { Count, described, JsonValue, Long, Name, OperatorName, optional } from './fields.ts';

export const PLAN_VERSION = 1;

const FieldRule = v.strictObject({
  field: described(Name, "The field's name in the new class."),
  from: optional(Name, 'The stored field whose value it takes.'),
  convert: optional(v.boolean(), "Turns the stored value into the field's new type or serializer."),
  default: optional(JsonValue, 'The value of a field that the old class lacks.'),
  whenNull: optional(JsonValue, 'The value that takes the place of a stored null.'),
});

const ClassRule = v.strictObject({
  from: described(Name, "The stored class's binary name. Alone, it asks for a plain rewrite into the new class."),
  to: optional(Name, 'Its name in the new job.'),
  fields: v.optional(v.array(FieldRule)),
  constants: optional(v.record(v.string(), Name), 'For an enum: the new name of each stored constant that changes.'),
});

const PackageRule = v.strictObject({
  from: described(Name, 'A package whose classes all move, with those of its subpackages.'),
  to: Name,
});

const OperatorRule = v.strictObject({
  from: OperatorName,
  to: optional(Name, 'Its new uid, or its new id as 32 hexadecimal digits.'),
  keepSpaces: optional(v.boolean(), 'Confirms that the spaces around the new uid are a part of it.'),
  drop: v.optional(v.boolean()),
  maxParallelism: v.optional(v.pipe(Count, v.minValue(1), v.maxValue(LIMITS.keyGroups))),
  delete: optional(
    v.array(v.strictObject({ key: JsonValue })),
    'Keys that are deleted from every state and timer of the operator.',
  ),
});

const EntryName = {
  key: v.optional(JsonValue),
  namespace: v.optional(JsonValue),
  mapKey: v.optional(JsonValue),
  subtask: optional(Count, 'For operator state.'),
};

const Deletion = v.strictObject({
  ...EntryName,
  where: optional(Conditions, 'Conditions that must all hold.'),
  lastAccessBefore: optional(Long, 'For a state with TTL: a time in epoch milliseconds, or in ISO 8601.'),
});

const Correction = v.strictObject({
  ...EntryName,
  element: optional(Count, "For operator lists and unions: the element's place in its subtask."),
  field: optional(Name, 'A path within the value. Without it, the whole value.'),
  value: JsonValue,
});

const StateRule = v.strictObject({
  operator: OperatorName,
  state: described(Name, "The state's name in the input."),
  to: optional(Name, 'Its new name.'),
  keepSpaces: optional(v.boolean(), 'Confirms that the spaces around the new name are a part of it.'),
  drop: v.optional(v.boolean()),
  type: optional(Name, 'The Java type that the new job declares for its values, or for its elements.'),
  convert: optional(v.boolean(), "Turns the stored values into the state's new type or serializer."),
  ttl: optional(v.boolean(), 'Whether the new job declares it with TTL.'),
  lastAccess: optional(Long, 'Where TTL is added: the time that entries get, in epoch milliseconds or in ISO 8601.'),
  delete: optional(v.array(Deletion), 'An entry goes if all that one of these names holds for it.'),
  distinct: optional(v.boolean(), 'For a union: keeps the first of elements that are equal.'),
  set: optional(v.array(Correction), 'Values to correct, in the form of the stored type.'),
});

const Source = v.strictObject({ name: described(Name, 'A file name that ends in .java or .avsc.'), text: v.string() });

/** What a plan can be made with, and cannot hold itself. Each is named like the flag that gives it. */
export const NEEDS = ['classes', 'old-classes', 'new-savepoint'] as const;
export type Need = (typeof NEEDS)[number];

export const PlanSchema = v.strictObject({
  $schema: v.optional(v.string()),
  version: v.literal(PLAN_VERSION),
  flink: optional(Name, 'The Flink version that will restore, unless --flink names one.'),
  needs: optional(v.array(v.picklist(NEEDS)), 'What the plan was made with, and is not run without.'),
  sources: optional(
    v.array(Source),
    'Edited classes and schemas, used when no classes are given. Others stay as they are.',
  ),
  packages: v.optional(v.array(PackageRule)),
  classes: v.optional(v.array(ClassRule)),
  operators: v.optional(v.array(OperatorRule)),
  states: v.optional(v.array(StateRule)),
  kafka: v.optional(v.array(KafkaRule)),
  sql: v.optional(v.array(SqlRule)),
  serializers: optional(v.array(SerializerLayout), 'The layouts of custom serializers.'),
  acceptLoss: optional(v.array(Name), 'Losses that are meant, by the names that check gives them, or "all".'),
});

export type Plan = v.InferOutput<typeof PlanSchema>;
export type ClassRule = v.InferOutput<typeof ClassRule>;
export type FieldRule = v.InferOutput<typeof FieldRule>;
export type OperatorRule = v.InferOutput<typeof OperatorRule>;
export type StateRule = v.InferOutput<typeof StateRule>;
export type Deletion = v.InferOutput<typeof Deletion>;
export type Correction = v.InferOutput<typeof Correction>;

export const EMPTY_PLAN: Plan = { version: PLAN_VERSION };
