import type { Job } from '../../core/io/progress.ts';
import type { ExportSummary } from '../../core/migrate/export.ts';
import { versionText } from '../../core/model/flink-version.ts';
import type { Tally } from '../../core/migrate/log.ts';
import type { Blocker } from '../../core/model/report.ts';
import { ScratchFile } from '../scratch.ts';
import { currentSavepoint } from '../session.ts';
import { folderSink } from '../sinks/folder-sink.ts';
import { type Draft, newJobOf } from './what-if.ts';

const loadExport = (): Promise<typeof import('../../core/migrate/export.ts')> => import('../../core/migrate/export.ts');

export interface ExportOutlook {
  readonly blockers: readonly Blocker[];
  readonly effects: readonly Tally[];
}

/** The browser reads it while it downloads, so it stays until the next zip is made. */
let lastZip: ScratchFile | undefined;

export const exportCalls = {
  /** What the snapshots alone tell. Nothing is counted yet. */
  async planExport(job: Job, draft: Draft): Promise<ExportOutlook & { flink: string; unreadable: number }> {
    const newJob = await newJobOf(job, draft);
    const { planMigration } = await import('../../core/migrate/planning.ts');
    const { ledger, result } = await planMigration(currentSavepoint(), newJob);
    return {
      blockers: ledger.blockers,
      effects: ledger.tallies,
      flink: versionText(newJob.flink),
      unreadable: result.problems.length,
    };
  },

  async tryExport(job: Job, draft: Draft): Promise<ExportOutlook> {
    const { BlockedError, dryRun } = await loadExport();
    try {
      return { blockers: [], effects: await dryRun(currentSavepoint(), await newJobOf(job, draft), job) };
    } catch (error) {
      if (error instanceof BlockedError) return { blockers: error.blockers, effects: [] };
      throw error;
    }
  },

  async exportToFolder(
    job: Job,
    draft: Draft,
    folder: FileSystemDirectoryHandle,
  ): Promise<ExportSummary & { name: string }> {
    const { exportSavepoint } = await loadExport();
    const summary = await exportSavepoint(
      currentSavepoint(),
      await newJobOf(job, draft),
      await folderSink(folder),
      job,
    );
    return { ...summary, name: folder.name };
  },

  /** The zip holds one folder, `name`. */
  async exportToZip(job: Job, draft: Draft, name: string): Promise<ExportSummary & { name: string; zip: File }> {
    const [{ exportSavepoint }, { zipSink }] = await Promise.all([loadExport(), import('../sinks/zip-sink.ts')]);
    await lastZip?.remove();
    const sink = zipSink((lastZip = await ScratchFile.create()), name);
    try {
      const summary = await exportSavepoint(currentSavepoint(), await newJobOf(job, draft), sink, job);
      return { ...summary, name, zip: await sink.finish() };
    } catch (error) {
      await sink.discard();
      throw error;
    }
  },
};
