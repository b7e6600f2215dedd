import { isLitter } from '../../core/io/archive/entry-name.ts';
import { InputError } from '../../core/io/errors.ts';
import { unwatched } from '../../core/io/progress.ts';
import { ScanCache } from '../../core/check/scan-cache.ts';
import { draftFindings, unfixed } from '../../core/editor/assessment.ts';
import { type Migration, planMigration } from '../../core/migrate/planning.ts';
import { makeTargetJob } from '../../core/job/target-job.ts';
import type { TargetJob, TargetJobInput } from '../../core/job/model.ts';
import { planText } from '../../core/plan/text.ts';
import { loadClasses } from '../../core/java/library.ts';
import type { Savepoint } from '../../core/savepoint/savepoint.ts';
import { fileSource } from '../files.ts';
import type { PickedFile } from '../picked-file.ts';
import { currentSavepoint } from '../session.ts';
import { openSource } from './open.ts';
import type { Draft } from './what-if.ts';

/** Keeps the latest result for the open savepoint, since many calls follow one edit. */
function latest<Result>(): (key: string, make: () => Result) => Result {
  const kept = new WeakMap<Savepoint, { readonly key: string; readonly result: Result }>();
  return (key, make) => {
    const savepoint = currentSavepoint();
    if (kept.get(savepoint)?.key !== key) kept.set(savepoint, { key, result: make() });
    return kept.get(savepoint)!.result;
  };
}

/** A `File` is a new object in each call. */
const filesKey = (files: readonly PickedFile[] = []): string =>
  JSON.stringify(files.map(({ path, file }) => [path, file.size, file.lastModified]));

const latestScans = latest<ScanCache>();
const latestClasses = latest<Promise<Pick<TargetJobInput, 'classes' | 'classFiles'>>>();
const latestSavepoint = latest<Promise<Savepoint>>();
const latestJob = latest<Promise<Drafted>>();

/** What scans of the open savepoint have found. */
export const scanCache = (): ScanCache => latestScans('', () => new ScanCache());

async function readClasses(picked: readonly PickedFile[]): Promise<Pick<TargetJobInput, 'classes' | 'classFiles'>> {
  const classFiles = picked.filter(({ path }) => !isLitter(path)).map(fileSource);
  return { classFiles, classes: await loadClasses(classFiles) };
}

async function readNewSavepoint(files: readonly PickedFile[]): Promise<Savepoint> {
  const { savepoint, choices } = await openSource(unwatched, { files });
  if (!savepoint) throw new InputError(`The new job’s folder holds ${choices.length} savepoints. Give one of them.`);
  return savepoint;
}

export async function jobInput({ plan, classes, newSavepoint }: Draft): Promise<TargetJobInput> {
  return {
    plan,
    ...(classes && (await latestClasses(filesKey(classes), () => readClasses(classes)))),
    newSavepoint: newSavepoint && (await latestSavepoint(filesKey(newSavepoint), () => readNewSavepoint(newSavepoint))),
  };
}

export interface Drafted {
  readonly savepoint: Savepoint;
  readonly targetJob: TargetJob;
  /** For previews, or why the plan cannot be run. Its counts mean nothing. */
  readonly migration: () => Promise<Migration | InputError>;
}

export async function drafted({ plan, classes, newSavepoint, awaited }: Draft): Promise<Drafted> {
  if (awaited)
    throw new InputError(`A reload does not keep the new job’s files. Give them again: ${awaited.join(', ')}.`);
  return latestJob([planText(plan), filesKey(classes), filesKey(newSavepoint)].join(), async () => {
    const savepoint = currentSavepoint();
    const targetJob = await makeTargetJob(savepoint, await jobInput({ plan, classes, newSavepoint }));
    let planned: Promise<Migration | InputError> | undefined;
    const migration = (): Promise<Migration | InputError> =>
      (planned ??= planMigration(savepoint, targetJob).catch((error: unknown) => {
        if (error instanceof InputError) return error;
        throw error;
      }));
    return { savepoint, targetJob, migration };
  });
}

/** An export goes by the plan alone, so what the draft says beyond it would be left out in silence. */
export async function jobToExportFor(draft: Draft): Promise<TargetJob> {
  const { savepoint, targetJob } = await drafted(draft);
  const findings = draftFindings(savepoint, draft.columns ?? []);
  const left = unfixed(savepoint, draft.plan, findings);
  if (left.length === 0) return targetJob;
  const lines = left.map(({ state, path, message }) => [state, path, message].filter(Boolean).join(': '));
  throw new InputError(`Settle this under What if first. ${lines.join(' ')}`);
}
