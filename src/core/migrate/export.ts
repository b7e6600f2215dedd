import type { Progress } from '../io/progress.ts';
import type { Sink } from '../io/sink.ts';
import { sizeOf } from '../io/source.ts';
import type { TargetJob } from '../job/model.ts';
import type { CountedEffect } from '../plan/finding.ts';
import { type Savepoint, totalSize } from '../savepoint/savepoint.ts';
import { refuseLosses } from './refusals.ts';
import {
  commit,
  type EffectsCheck,
  exportInput,
  type ExportSummary,
  planExport,
  rewrittenBy,
  runTask,
  sumUp,
  tryTask,
} from './tasks.ts';

// A job is made for one savepoint and one plan. The page's verdict and its export dialog both ask for its dry run.
const dryRuns = new WeakMap<TargetJob, readonly CountedEffect[]>();

/** What an export changes and loses, with counts, and without writing. Throws as the export would, but for a loss. */
export async function tryEntries(
  savepoint: Savepoint,
  targetJob: TargetJob,
  progress: Progress,
  checkEffects: EffectsCheck,
): Promise<readonly CountedEffect[]> {
  const known = dryRuns.get(targetJob);
  if (known) return known;
  const input = await exportInput(savepoint, targetJob, checkEffects);
  const tasks = await planExport(input, progress);
  progress.begin('Trying the changes on every entry', sizeOf(tasks.flatMap((task) => rewrittenBy(input, task))));
  const results = [];
  for (const task of tasks) results.push(await tryTask(input, task, progress));
  const effects = await sumUp(input, results);
  dryRuns.set(targetJob, effects);
  return effects;
}

/** The same, and throws for a loss that is not accepted. */
export async function dryRun(
  savepoint: Savepoint,
  targetJob: TargetJob,
  progress: Progress,
  checkEffects: EffectsCheck,
): Promise<readonly CountedEffect[]> {
  const effects = await tryEntries(savepoint, targetJob, progress, checkEffects);
  refuseLosses(targetJob, effects);
  return effects;
}

/** Runs a whole export in this thread. Throws `BlockedError`, `EntryError` or `InputError`, and then leaves nothing. */
export async function exportSavepoint(
  savepoint: Savepoint,
  targetJob: TargetJob,
  sink: Sink,
  progress: Progress,
  checkEffects: EffectsCheck,
): Promise<ExportSummary> {
  const input = await exportInput(savepoint, targetJob, checkEffects);
  const tasks = await planExport(input, progress);
  try {
    progress.begin('Writing state', totalSize(input.result));
    const results = [];
    for (const task of tasks) results.push(await runTask(input, task, sink, progress));
    return await commit(input, results, sink, progress);
  } catch (error) {
    await sink.discard();
    throw error;
  }
}
