import { lossesOfEffects, lossNames, undecided } from '../families/evolution/loss.ts';
import { ExplorerError, FormatError, InputError } from '../io/errors.ts';
import type { Progress } from '../io/progress.ts';
import type { Sink } from '../io/sink.ts';
import { sizeOf } from '../io/sum.ts';
import type { TargetJob } from '../job/model.ts';
import { isAtLeast, newestMetadata } from '../model/flink-version.ts';
import type { Blocker, CountedEffect, Loss } from '../plan/finding.ts';
import { SINCE } from '../savepoint/metadata/model.ts';
import type { StateReader } from '../savepoint/part.ts';
import { type Operator, readersOf, type Savepoint } from '../savepoint/savepoint.ts';
import { countEntries } from '../savepoint/write/entry-counts.ts';
import { writeSavepoint, type Written } from '../savepoint/write/savepoint.ts';
import { checkAcceptedNames } from './losses/accepted-names.ts';
import { type Migration, planMigration } from './planning.ts';
import { sharedResult } from './shared-stages.ts';
import { blockUnapplied } from './unapplied.ts';

/** An export that needs a decision which the plan does not hold. */
export class BlockedError extends ExplorerError {
  override name = 'BlockedError';

  constructor(readonly blockers: readonly Blocker[]) {
    const place = ({ operator, state, path }: Blocker): string =>
      [operator && `operator ${operator}`, state && `state ${state}`, path && `field ${path}`]
        .filter(Boolean)
        .join(', ');
    super(blockers.map((blocker) => [place(blocker), blocker.message].filter(Boolean).join(': ')).join('\n'));
  }
}

/** An export that would lose data which no rule of the plan gives up. */
export class LossError extends BlockedError {
  override name = 'LossError';

  constructor(readonly losses: readonly Loss[]) {
    super(losses);
    this.message += `\nAccept what is meant: ${lossNames(losses)}`;
  }
}

function refuseLosses({ plan }: TargetJob, countedEffects: readonly CountedEffect[]): void {
  const losses = undecided(lossesOfEffects(plan, countedEffects));
  if (losses.length > 0) throw new LossError(losses);
}

function refuseIfBlocked({ result, log }: Migration): void {
  if (result.problems.length > 0) {
    throw new InputError(
      [
        'Not all of the savepoint can be read, so an export would lose state.',
        ...new Set(result.problems.map(({ message }) => message)),
      ].join('\n'),
    );
  }
  if (log.blockers.length > 0) throw new BlockedError(log.blockers);
}

/** Reading the entries can show more: a subclass that needs a decision, or a correction that found no entry. */
async function refuseAfterReading(savepoint: Savepoint, targetJob: TargetJob, migration: Migration): Promise<void> {
  blockUnapplied(savepoint, targetJob, migration.log, true);
  refuseIfBlocked(migration);
  const unused = migration.log.countedEffects.find(({ ifUnused, count }) => ifUnused !== undefined && count === 0);
  if (unused) throw new InputError(unused.ifUnused);
  await checkAcceptedNames(savepoint, targetJob, migration.log.countedEffects);
}

async function whyUnsplit(reader: StateReader, progress: Progress): Promise<string | undefined> {
  try {
    for await (const batch of reader.read()) {
      if (batch.unsplit !== undefined) return batch.unsplit;
      await progress.advance(0);
    }
  } catch (error) {
    if (!(error instanceof ExplorerError) || (error instanceof FormatError && error.code !== 'unsupported'))
      throw error;
    return error.message;
  }
  return undefined;
}

/** A heap snapshot has no lengths, so one with values that cannot be decoded can be copied, but not converted. */
async function keptNative({ result, log }: Migration, progress: Progress): Promise<Set<string>> {
  const kept = new Set<string>();
  const isUntouchedHeap = ({ subtasks }: Operator): boolean =>
    subtasks.flatMap(readersOf).every(({ key, layout }) => !key || layout === 'heap' || layout === 'raw-timers');
  for (const operator of result.operators.filter(isUntouchedHeap)) {
    for (const reader of operator.subtasks.flatMap(readersOf).filter(({ layout }) => layout === 'heap')) {
      const reason = kept.has(operator.id) ? undefined : await whyUnsplit(reader, progress);
      if (reason === undefined) continue;
      kept.add(operator.id);
      log.note({
        kind: 'doubt',
        operator: operator.id,
        message: `Its keyed state is copied in the heap backend's own layout, which only that backend restores. ${reason}`,
      });
    }
  }
  return kept;
}

// A job is made for one savepoint and one plan. The page's verdict and its export dialog both ask for its dry run.
const dryRuns = new WeakMap<TargetJob, readonly CountedEffect[]>();

/** What an export changes and loses, with counts, and without writing. Throws as the export would, but for a loss. */
export async function tryEntries(
  savepoint: Savepoint,
  targetJob: TargetJob,
  progress: Progress,
): Promise<readonly CountedEffect[]> {
  const known = dryRuns.get(targetJob);
  if (known) return known;
  const migration = await planMigration(savepoint, targetJob);
  refuseIfBlocked(migration);
  await keptNative(migration, progress);
  const readers = sharedResult(savepoint, targetJob, migration)
    .operators.flatMap(({ subtasks }) => subtasks.flatMap(readersOf))
    .filter(({ layout }) => layout === 'rewritten');
  progress.begin('Trying the changes on every entry', sizeOf(readers));
  for (const reader of readers) await countEntries(reader, () => {}, progress);
  await refuseAfterReading(savepoint, targetJob, migration);
  dryRuns.set(targetJob, migration.log.countedEffects);
  return migration.log.countedEffects;
}

/** The same, and throws for a loss that is not accepted. */
export async function dryRun(
  savepoint: Savepoint,
  targetJob: TargetJob,
  progress: Progress,
): Promise<readonly CountedEffect[]> {
  const countedEffects = await tryEntries(savepoint, targetJob, progress);
  refuseLosses(targetJob, countedEffects);
  return countedEffects;
}

export interface ExportSummary extends Written {
  readonly effects: readonly CountedEffect[];
}

/** Kryo's version is told by that of `_metadata`, so it follows the Flink that the values were written for. */
function metadataVersion({ metadata }: Savepoint, { flink }: TargetJob): number {
  const oldest = flink.major === 2 ? SINCE.operatorNames : SINCE.coordinators;
  return Math.min(Math.max(metadata.version, oldest), newestMetadata(flink));
}

/** Writes the migrated savepoint and reads it back. Throws `BlockedError`, `EntryError` or `InputError`, and then leaves nothing. */
export async function exportSavepoint(
  savepoint: Savepoint,
  targetJob: TargetJob,
  sink: Sink,
  progress: Progress,
): Promise<ExportSummary> {
  const migration = await planMigration(savepoint, targetJob);
  refuseIfBlocked(migration);
  const options = {
    version: metadataVersion(savepoint, targetJob),
    decoding: migration.newDecoding,
    keptNative: await keptNative(migration, progress),
    unpacksOperatorState: !isAtLeast(targetJob.flink, 1, 19),
    async beforeMetadata() {
      await refuseAfterReading(savepoint, targetJob, migration);
      refuseLosses(targetJob, migration.log.countedEffects);
    },
  };
  const written = await writeSavepoint(sharedResult(savepoint, targetJob, migration), sink, options, progress);
  return { ...written, effects: migration.log.countedEffects };
}
