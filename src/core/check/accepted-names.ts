import { checkSavepoint } from './check.ts';
import type { Report } from './report.ts';
import { EVERY_LOSS } from '../families/evolution/loss.ts';
import { InputError } from '../io/errors.ts';
import type { TargetJob } from '../job/model.ts';
import { absent } from '../model/nearest.ts';
import type { Finding, LossMark } from '../plan/finding.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { planMigration } from '../migrate/planning.ts';

type Marked = { readonly loss?: LossMark | undefined };

export const warningsOf = (report: Report): Finding[] => [report, ...report.states].flatMap(({ warnings }) => warnings);

const namesOf = (marked: readonly Marked[]): string[] => marked.flatMap(({ loss }) => loss?.name ?? []);

/**
 * The accepted names that mean nothing for this job, and those that would. A loss that the types allow counts even if
 * no value meets it, and so does one that only a restore or only an export has: one plan serves both, on any day.
 */
export async function unknownLosses(
  savepoint: Savepoint,
  job: TargetJob,
  found: readonly Marked[] = [],
): Promise<{ unknown: string[]; known: string[] }> {
  const known = namesOf(found);
  const unknown = (): string[] =>
    job.plan.acceptLoss?.filter((name) => name !== EVERY_LOSS && !known.includes(name)) ?? [];
  if (unknown().length > 0) known.push(...namesOf(warningsOf(await checkSavepoint(savepoint, job))));
  if (unknown().length > 0) known.push(...namesOf((await planMigration(savepoint, job)).log.countedEffects));
  return { unknown: unknown(), known };
}

/** Throws `InputError` for an accepted name that is no loss. */
export async function checkAcceptedNames(
  savepoint: Savepoint,
  job: TargetJob,
  found: readonly Marked[],
): Promise<void> {
  const {
    unknown: [name],
    known,
  } = await unknownLosses(savepoint, job, found);
  if (name === undefined) return;
  if (known.length > 0) throw absent('loss named', name, known);
  throw new InputError(
    `There is no loss named ${JSON.stringify(name)}. Nothing that the new job changes needs accepting.`,
  );
}
