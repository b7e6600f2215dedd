import { checkSavepoint } from '../../core/check/check.ts';
import { reportMarkdown } from '../../core/check/markdown.ts';
import type { ExportReport, Report } from '../../core/check/report.ts';
import { gatherStats, scanForCheck } from '../../core/check/scan.ts';
import { checkExport, withExport } from '../../core/check/with-export.ts';
import { assess, type Assessment, draftFindings, withDraftFindings } from '../../core/editor/assessment.ts';
import type { Progress } from '../../core/io/progress.ts';
import { currentSavepoint } from '../session.ts';
import { drafted, scanCache } from './what-if-job.ts';
import type { Draft } from './what-if.ts';

/** Reads no entry: what depends on them is a doubt until `scanDraft` has run. */
export async function assessDraft(progress: Progress, draft: Draft): Promise<Assessment> {
  const scans = scanCache();
  const { savepoint, targetJob, migration } = await drafted(draft);
  const report = await checkSavepoint(savepoint, targetJob, { backend: draft.backend, scans, progress });
  const findings = draftFindings(savepoint, draft.columns ?? []);
  return assess(savepoint, draft.plan, report, findings, await migration());
}

export async function scanDraft(progress: Progress, draft: Draft): Promise<Assessment> {
  const scans = scanCache();
  const { savepoint, targetJob } = await drafted(draft);
  await scanForCheck(savepoint, targetJob, scans, progress);
  return assessDraft(progress, draft);
}

/** Tries the export on every entry, and judges its result. */
export async function tryDraft(progress: Progress, draft: Draft): Promise<ExportReport> {
  const { savepoint, targetJob } = await drafted(draft);
  const findings = draftFindings(savepoint, draft.columns ?? []);
  return withDraftFindings(
    savepoint,
    draft.plan,
    await checkExport(savepoint, targetJob, progress, scanCache(), draft.backend),
    findings,
  );
}

/** The one reading of all entries that every verdict needs, whatever the draft. */
export async function scanEntries(progress: Progress): Promise<true> {
  await gatherStats(currentSavepoint(), scanCache(), progress);
  return true;
}

export function reportAsMarkdown(_progress: Progress, report: Report, exported: ExportReport | undefined): string {
  return reportMarkdown(exported ? withExport(report, exported) : report);
}
