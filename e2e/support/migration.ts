import { checkAcceptedNames } from '../../src/core/check/accepted-names.ts';
import { unwatched } from '../../src/core/io/progress.ts';
import { memorySink } from '../../src/core/io/sink.ts';
import { memorySource } from '../../src/core/io/source.ts';
import { makeTargetJob } from '../../src/core/job/target-job.ts';
import { exportSavepoint } from '../../src/core/migrate/export.ts';
import type { PlanPatch } from '../../src/core/plan/merge.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';
import { openFiles } from './families.ts';

export const targetJob = (savepoint: Savepoint, plan: PlanPatch = {}, classes?: Record<string, string>) =>
  makeTargetJob(savepoint, {
    plan: { version: 1, ...plan },
    classFiles:
      classes && Object.entries(classes).map(([name, text]) => memorySource(name, new TextEncoder().encode(text))),
  });

/** Exports into memory and opens the result. */
export async function migrated(savepoint: Savepoint, plan?: PlanPatch, classes?: Record<string, string>) {
  const sink = memorySink();
  const summary = await exportSavepoint(
    savepoint,
    await targetJob(savepoint, plan, classes),
    sink,
    unwatched,
    checkAcceptedNames,
  );
  return { ...summary, result: await openFiles(await sink.written()) };
}
