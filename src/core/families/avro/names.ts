import { type AvroNamed, isNamed, typesWithin } from './schema.ts';
import type { AvroSnapshot } from './snapshot.ts';
import { renamedClass } from '../../plan/rules.ts';
import type { Plan } from '../../plan/schema.ts';

/** Reflection names the nested class `Kennel$Dog` as the type `Dog` in the namespace `Kennel`. */
export function avroName(className: string): string {
  return className.replace(/\$\.?/g, '.');
}

/** The `from` by which a plan's rule names a stored type. */
export function nameInPlan(plan: Plan, { name }: AvroNamed): string {
  return plan.classes?.find(({ from }) => avroName(from) === avroName(name))?.from ?? name;
}

export function renamedType(plan: Plan, type: AvroNamed): string {
  const stored = nameInPlan(plan, type);
  const renamed = renamedClass(plan, stored);
  return renamed === stored ? type.name : avroName(renamed);
}

/** The records, enums and fixed types of a stored schema, by the names that `plan` has or may use for them. */
export function avroTypesOf(snapshot: AvroSnapshot, plan: Plan): Map<string, AvroNamed> {
  return new Map([...typesWithin(snapshot.schema)].filter(isNamed).map((type) => [nameInPlan(plan, type), type]));
}
