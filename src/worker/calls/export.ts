import type { Progress } from '../../core/io/progress.ts';
import type { ExportSummary } from '../../core/migrate/export.ts';
import { versionText } from '../../core/model/flink-version.ts';
import type { Blocker, CountedEffect } from '../../core/plan/finding.ts';
import { ScratchFile } from '../scratch.ts';
import { currentSavepoint } from '../session.ts';
import { folderSink } from '../sinks/folder-sink.ts';
import { type Draft, targetJobOf } from './what-if.ts';

const loadExport = (): Promise<typeof import('../../core/migrate/export.ts')> => import('../../core/migrate/export.ts');

export interface ExportOutlook {
  readonly blockers: readonly Blocker[];
  readonly effects: readonly CountedEffect[];
}

/** The browser reads it while it downloads, so it stays until the next zip is made. */
let lastZip: ScratchFile | undefined;

export const exportCalls = {
  /** What the snapshots alone tell. Nothing is counted yet. */
  async planExport(progress: Progress, draft: Draft): Promise<ExportOutlook & { flink: string; unreadable: number }> {
    const targetJob = await targetJobOf(progress, draft);
    const { planMigration } = await import('../../core/migrate/planning.ts');
    const { log, result } = await planMigration(currentSavepoint(), targetJob);
    return {
      blockers: log.blockers,
      effects: log.countedEffects,
      flink: versionText(targetJob.flink),
      unreadable: result.problems.length,
    };
  },

  async tryExport(progress: Progress, draft: Draft): Promise<ExportOutlook> {
    const { BlockedError, dryRun } = await loadExport();
    try {
      return { blockers: [], effects: await dryRun(currentSavepoint(), await targetJobOf(progress, draft), progress) };
    } catch (error) {
      if (error instanceof BlockedError) return { blockers: error.blockers, effects: [] };
      throw error;
    }
  },

  async exportToFolder(
    progress: Progress,
    draft: Draft,
    folder: FileSystemDirectoryHandle,
  ): Promise<ExportSummary & { name: string }> {
    const { exportSavepoint } = await loadExport();
    const summary = await exportSavepoint(
      currentSavepoint(),
      await targetJobOf(progress, draft),
      await folderSink(folder),
      progress,
    );
    return { ...summary, name: folder.name };
  },

  /** The zip holds one folder, `name`. */
  async exportToZip(
    progress: Progress,
    draft: Draft,
    name: string,
  ): Promise<ExportSummary & { name: string; zip: File }> {
    const [{ exportSavepoint }, { zipSink }] = await Promise.all([loadExport(), import('../sinks/zip-sink.ts')]);
    await lastZip?.remove();
    const sink = zipSink((lastZip = await ScratchFile.create()), name);
    try {
      const summary = await exportSavepoint(currentSavepoint(), await targetJobOf(progress, draft), sink, progress);
      return { ...summary, name, zip: await sink.finish() };
    } catch (error) {
      await sink.discard();
      throw error;
    }
  },
};
