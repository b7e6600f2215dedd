import { InputError } from '../io/errors.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import type { TargetJobInput } from './model.ts';
import type { Need } from '../plan/schema.ts';

const NAMES: Readonly<Record<Need, string>> = {
  classes: "the new job's classes",
  'old-classes': "the old job's classes",
  'new-savepoint': 'a savepoint of the new job',
};

/** Without what a plan was made with, the new job would be taken for the old one. */
export function refuseUnmetNeeds({ decoding }: Savepoint, input: TargetJobInput): void {
  const isGiven: Readonly<Record<Need, boolean>> = {
    classes: input.classes !== undefined || Boolean(input.classFiles?.length),
    'old-classes': decoding.classes !== undefined,
    'new-savepoint': input.newSavepoint !== undefined,
  };
  const unmet = [...new Set(input.plan.needs)].filter((need) => !isGiven[need]);
  if (unmet.length === 0) return;
  const wanted = unmet.map((need) => `${NAMES[need]} (--${need})`).join(' and ');
  throw new InputError(`The plan needs what it was made with. Give ${wanted}.`);
}
