import { RewrittenPart, replaceParts } from '../savepoint/rewrite.ts';
import { partsOf, type Savepoint } from '../savepoint/savepoint.ts';
import {
  mapBatches,
  type PackedEntries,
  packEntries,
  type Task,
  type TaskRunner,
  unpackEntries,
} from '../savepoint/shared-work.ts';
import { makeNewJob } from '../job/target-job.ts';
import type { Tally } from './log.ts';
import type { NewJob, NewJobInput } from '../job/model.ts';
import { type Migration, planMigration } from './planning.ts';
import type { Blocker } from '../model/report.ts';
import type { RuleUses } from '../plan/rule-uses.ts';

// Each thread plans the same migration by itself. With a batch it sends back what that added to its ledger.

type Settings = Pick<NewJobInput, 'plan' | 'flink'>;

interface Reply extends PackedEntries {
  readonly state: number;
  readonly tallies: readonly Tally[];
  readonly blockers: readonly Blocker[];
  readonly uses: RuleUses['all'];
}

export const migrateRunner: TaskRunner<Settings, Reply> = async (savepoint, { settings, files }) => {
  const newJob = await makeNewJob(savepoint, { ...settings, classFiles: files });
  const { inPlace, ledger } = await planMigration(savepoint, newJob);
  const planned = ledger.tallies.length;
  const views = inPlace.operators.flatMap(({ subtasks }) => subtasks.flatMap(partsOf));
  return (_selected, { part, index }) => {
    const view = views.find((one): one is RewrittenPart => one instanceof RewrittenPart && one.source === part)!;
    const pipeline = view.pipeline(index);
    return async (batch) => {
      const reset = ledger.mark();
      const before = ledger.tallies.map(({ count }) => count);
      try {
        const result = await pipeline(batch);
        const tallies = ledger.tallies
          .map((tally, at) => ({ ...tally, count: tally.count - (before[at] ?? 0) }))
          .filter(({ count }, at) => count > 0 || at >= planned);
        return {
          ...packEntries(result),
          state: result.state,
          tallies,
          blockers: ledger.blockers,
          uses: ledger.uses.all,
        };
      } finally {
        reset();
      }
    };
  };
};

/** The migration's result, read with the help of the savepoint's pool. */
export function sharedResult(savepoint: Savepoint, { input, flink }: NewJob, { result, ledger }: Migration): Savepoint {
  const { plan, classFiles, classes, newSavepoint } = input;
  // Only what files and plain data tell can be planned again elsewhere.
  if (!savepoint.pool || newSavepoint || (classes && !classFiles)) return result;
  const task: Task<Settings> = { kind: 'migrate', settings: { plan, flink }, files: classFiles };
  return replaceParts(result, (part) => {
    if (!(part instanceof RewrittenPart)) return part;
    return {
      ...part.header,
      read(query) {
        const { sourceQuery, rewrite } = part.reading(query);
        return mapBatches(savepoint, part.source, sourceQuery, {
          task: ({ state }) => (part.isShareable(state) ? task : undefined),
          here: rewrite,
          adopt({ tallies, blockers, uses, state, ...entries }: Reply, batch) {
            for (const { count, ...effect } of tallies) ledger.note(effect).count += count;
            for (const blocker of blockers) ledger.block(blocker);
            for (const [at, use] of uses) ledger.uses.note(at, use);
            return { ...batch, ...unpackEntries(entries), state };
          },
        });
      },
    };
  });
}
