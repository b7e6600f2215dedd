import { ExplorerError, FormatError, InputError } from '../io/errors.ts';
import type { Job } from '../io/progress.ts';
import type { Sink } from '../io/sink.ts';
import { sizeOf } from '../io/sum.ts';
import { SINCE } from '../savepoint/metadata/model.ts';
import type { StatePart } from '../savepoint/part.ts';
import { type Operator, partsOf, type Savepoint } from '../savepoint/savepoint.ts';
import { countPart } from '../savepoint/write/entry-counts.ts';
import { type Written, writeSavepoint } from '../savepoint/write/savepoint.ts';
import { isAtLeast, newestMetadata } from '../model/flink-version.ts';
import type { Tally } from './log.ts';
import { checkAcceptedNames } from './losses/accepted-names.ts';
import { lossesOfTallies, lossNames, undecided } from './losses/loss.ts';
import type { NewJob } from '../job/model.ts';
import { type Migration, planMigration } from './planning.ts';
import type { Blocker, Loss } from '../model/report.ts';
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

function refuseLosses({ plan }: NewJob, tallies: readonly Tally[]): void {
  const losses = undecided(lossesOfTallies(plan, tallies));
  if (losses.length > 0) throw new LossError(losses);
}

function refuseIfBlocked({ result, ledger }: Migration): void {
  if (result.problems.length > 0) {
    throw new InputError(
      [
        'Not all of the savepoint can be read, so an export would lose state.',
        ...new Set(result.problems.map(({ message }) => message)),
      ].join('\n'),
    );
  }
  if (ledger.blockers.length > 0) throw new BlockedError(ledger.blockers);
}

/** Reading the entries can show more: a subclass that needs a decision, or a correction that found no entry. */
async function refuseAfterReading(savepoint: Savepoint, newJob: NewJob, migration: Migration): Promise<void> {
  blockUnapplied(savepoint, newJob, migration.ledger, true);
  refuseIfBlocked(migration);
  const unused = migration.ledger.tallies.find(({ ifUnused, count }) => ifUnused !== undefined && count === 0);
  if (unused) throw new InputError(unused.ifUnused);
  await checkAcceptedNames(savepoint, newJob, migration.ledger.tallies);
}

async function whyUnsplit(part: StatePart, job: Job): Promise<string | undefined> {
  try {
    for await (const batch of part.read()) {
      if (batch.unsplit !== undefined) return batch.unsplit;
      await job.advance(0);
    }
  } catch (error) {
    if (!(error instanceof ExplorerError) || (error instanceof FormatError && error.code !== 'unsupported'))
      throw error;
    return error.message;
  }
  return undefined;
}

/** A heap snapshot has no lengths, so one with values that cannot be decoded can be copied, but not converted. */
async function keptNative({ result, ledger }: Migration, job: Job): Promise<Set<string>> {
  const kept = new Set<string>();
  const isUntouchedHeap = ({ subtasks }: Operator): boolean =>
    subtasks.flatMap(partsOf).every(({ key, layout }) => !key || layout === 'heap' || layout === 'raw-timers');
  for (const operator of result.operators.filter(isUntouchedHeap)) {
    for (const part of operator.subtasks.flatMap(partsOf).filter(({ layout }) => layout === 'heap')) {
      const reason = kept.has(operator.id) ? undefined : await whyUnsplit(part, job);
      if (reason === undefined) continue;
      kept.add(operator.id);
      ledger.note({
        kind: 'doubt',
        operator: operator.id,
        message: `Its keyed state is copied in the heap backend's own layout, which only that backend restores. ${reason}`,
      });
    }
  }
  return kept;
}

// A job is made for one savepoint and one plan. The page's verdict and its export dialog both ask for its dry run.
const dryRuns = new WeakMap<NewJob, readonly Tally[]>();

/** What an export changes and loses, with counts, and without writing. Throws as the export would, but for a loss. */
export async function tryEntries(savepoint: Savepoint, newJob: NewJob, job: Job): Promise<readonly Tally[]> {
  const known = dryRuns.get(newJob);
  if (known) return known;
  const migration = await planMigration(savepoint, newJob);
  refuseIfBlocked(migration);
  await keptNative(migration, job);
  const parts = sharedResult(savepoint, newJob, migration)
    .operators.flatMap(({ subtasks }) => subtasks.flatMap(partsOf))
    .filter(({ layout }) => layout === 'rewritten');
  job.begin('Trying the changes on every entry', sizeOf(parts));
  for (const part of parts) await countPart(part, () => {}, job);
  await refuseAfterReading(savepoint, newJob, migration);
  dryRuns.set(newJob, migration.ledger.tallies);
  return migration.ledger.tallies;
}

/** The same, and throws for a loss that is not accepted. */
export async function dryRun(savepoint: Savepoint, newJob: NewJob, job: Job): Promise<readonly Tally[]> {
  const tallies = await tryEntries(savepoint, newJob, job);
  refuseLosses(newJob, tallies);
  return tallies;
}

export interface ExportSummary extends Written {
  readonly effects: readonly Tally[];
}

/** Kryo's version is told by that of `_metadata`, so it follows the Flink that the values were written for. */
function metadataVersion({ metadata }: Savepoint, { flink }: NewJob): number {
  const oldest = flink.major === 2 ? SINCE.operatorNames : SINCE.coordinators;
  return Math.min(Math.max(metadata.version, oldest), newestMetadata(flink));
}

/** Writes the migrated savepoint and reads it back. Throws `BlockedError`, `EntryError` or `InputError`, and then leaves nothing. */
export async function exportSavepoint(
  savepoint: Savepoint,
  newJob: NewJob,
  sink: Sink,
  job: Job,
): Promise<ExportSummary> {
  const migration = await planMigration(savepoint, newJob);
  refuseIfBlocked(migration);
  const options = {
    version: metadataVersion(savepoint, newJob),
    knowledge: migration.newKnowledge,
    keptNative: await keptNative(migration, job),
    unpacksOperatorState: !isAtLeast(newJob.flink, 1, 19),
    async beforeMetadata() {
      await refuseAfterReading(savepoint, newJob, migration);
      refuseLosses(newJob, migration.ledger.tallies);
    },
  };
  const written = await writeSavepoint(sharedResult(savepoint, newJob, migration), sink, options, job);
  return { ...written, effects: migration.ledger.tallies };
}
