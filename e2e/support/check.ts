import { readClassFiles } from '../../src/cli/classes.ts';
import { checkExport, checkFully, withExport } from '../../src/core/check/with-export.ts';
import { unwatched } from '../../src/core/io/progress.ts';
import { makeTargetJob } from '../../src/core/job/target-job.ts';
import { parseFlinkVersion } from '../../src/core/model/flink-version.ts';
import type { Backend } from '../../src/core/plan/finding.ts';
import { EMPTY_PLAN, type Plan } from '../../src/core/plan/schema.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';
import { classesAt } from './classes.ts';
import { decodingWith } from './families.ts';
import { openFolder } from './fixtures.ts';

export interface CheckSettings {
  classes?: string;
  oldClasses?: string;
  newSavepoint?: string | Savepoint;
  flink?: string;
  backend?: Backend;
  plan?: Plan;
  /** Also tries the export. */
  exported?: boolean;
}

export async function oldDecoding(path: string) {
  const classes = await classesAt(path);
  return (major: 1 | 2) => decodingWith(classes, major);
}

/** What the `check` command reports. */
export async function checkFolder(folder: string, settings: CheckSettings = {}) {
  const decoding = settings.oldClasses === undefined ? undefined : await oldDecoding(settings.oldClasses);
  return checkOpened(await openFolder(folder, { decoding }), settings);
}

export async function checkOpened(savepoint: Savepoint, { newSavepoint, ...settings }: CheckSettings = {}) {
  const input = {
    plan: settings.plan ?? EMPTY_PLAN,
    flink: settings.flink === undefined ? undefined : parseFlinkVersion(settings.flink),
    classFiles: settings.classes === undefined ? undefined : readClassFiles([settings.classes]),
    newSavepoint: typeof newSavepoint === 'string' ? await openFolder(newSavepoint) : newSavepoint,
  };
  const job = await makeTargetJob(savepoint, input);
  const report = await checkFully(savepoint, job, settings.backend, unwatched);
  return settings.exported
    ? withExport(report, await checkExport(savepoint, job, unwatched, undefined, settings.backend))
    : report;
}
