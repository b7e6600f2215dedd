import type { Job } from '../../core/io/progress.ts';
import { settle } from '../../core/io/pending.ts';
import { checkSavepoint } from '../../core/check/check.ts';
import { reportMarkdown } from '../../core/check/markdown.ts';
import { scanForCheck, surveyEntries } from '../../core/check/scan.ts';
import { checkExport, withExport } from '../../core/check/with-export.ts';
import { type Assessment, assess, draftFindings, withDraftFindings } from '../../core/editor/assessment.ts';
import type { ExportReport, Report } from '../../core/model/report.ts';
import { currentSavepoint } from '../session.ts';
import type { Draft } from './what-if.ts';
import { dataFacts, drafted } from './what-if-job.ts';

/** Reads no entry: what depends on them is a doubt until `scanDraft` has run. */
export async function assessDraft(job: Job, draft: Draft): Promise<Assessment> {
  const facts = dataFacts();
  const { savepoint, newJob, migration } = await drafted(draft);
  const report = await checkSavepoint(savepoint, newJob, { backend: draft.backend, facts, job });
  const findings = await settle(() => draftFindings(savepoint, draft.columns ?? []));
  return assess(savepoint, draft.plan, report, findings, await migration());
}

export async function scanDraft(job: Job, draft: Draft): Promise<Assessment> {
  const facts = dataFacts();
  const { savepoint, newJob } = await drafted(draft);
  await scanForCheck(savepoint, newJob, facts, job);
  return assessDraft(job, draft);
}

/** Tries the export on every entry, and judges its result. */
export async function tryDraft(job: Job, draft: Draft): Promise<ExportReport> {
  const { savepoint, newJob } = await drafted(draft);
  const findings = await settle(() => draftFindings(savepoint, draft.columns ?? []));
  return withDraftFindings(
    savepoint,
    draft.plan,
    await checkExport(savepoint, newJob, job, dataFacts(), draft.backend),
    findings,
  );
}

/** The one reading of all entries that every verdict needs, whatever the draft. */
export async function survey(job: Job): Promise<true> {
  await surveyEntries(currentSavepoint(), dataFacts(), job);
  return true;
}

export function reportAsMarkdown(_job: Job, report: Report, exported: ExportReport | undefined): string {
  return reportMarkdown(exported ? withExport(report, exported) : report);
}
