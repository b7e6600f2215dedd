import type { TargetJob, TargetJobInput } from '../job/model.ts';
import { makeTargetJob } from '../job/target-job.ts';
import type { Blocker, CountedEffect } from '../plan/finding.ts';
import type { RuleUses } from '../plan/rule-uses.ts';
import { replaceReaders, RewrittenReader } from '../savepoint/rewrite.ts';
import { readersOf, type Savepoint } from '../savepoint/savepoint.ts';
import {
  mapBatches,
  type PackedEntries,
  packEntries,
  type Task,
  type TaskRunner,
  unpackEntries,
} from '../savepoint/shared-work.ts';
import { type Migration, planMigration } from './planning.ts';

// Each thread plans the same migration by itself. With a batch it sends back what that added to its ledger.

type Settings = Pick<TargetJobInput, 'plan' | 'flink'>;

interface Reply extends PackedEntries {
  readonly state: number;
  readonly countedEffects: readonly CountedEffect[];
  readonly blockers: readonly Blocker[];
  readonly uses: RuleUses['all'];
}

export const migrateRunner: TaskRunner<Settings, Reply> = async (savepoint, { settings, files }) => {
  const targetJob = await makeTargetJob(savepoint, { ...settings, classFiles: files });
  const { inPlace, log } = await planMigration(savepoint, targetJob);
  const planned = log.countedEffects.length;
  const views = inPlace.operators.flatMap(({ subtasks }) => subtasks.flatMap(readersOf));
  return (_selected, { reader, index }) => {
    const view = views.find((one): one is RewrittenReader => one instanceof RewrittenReader && one.source === reader)!;
    const pipeline = view.pipeline(index);
    return async (batch) => {
      const reset = log.mark();
      const before = log.countedEffects.map(({ count }) => count);
      try {
        const result = await pipeline(batch);
        const countedEffects = log.countedEffects
          .map((counted, at) => ({ ...counted, count: counted.count - (before[at] ?? 0) }))
          .filter(({ count }, at) => count > 0 || at >= planned);
        return {
          ...packEntries(result),
          state: result.state,
          countedEffects,
          blockers: log.blockers,
          uses: log.uses.all,
        };
      } finally {
        reset();
      }
    };
  };
};

/** The migration's result, read with the help of the savepoint's pool. */
export function sharedResult(savepoint: Savepoint, { input, flink }: TargetJob, { result, log }: Migration): Savepoint {
  const { plan, classFiles, classes, newSavepoint } = input;
  // Only what files and plain data tell can be planned again elsewhere.
  if (!savepoint.pool || newSavepoint || (classes && !classFiles)) return result;
  const task: Task<Settings> = { kind: 'migrate', settings: { plan, flink }, files: classFiles };
  return replaceReaders(result, (reader) => {
    if (!(reader instanceof RewrittenReader)) return reader;
    return {
      ...reader.header,
      read(query) {
        const { sourceQuery, rewrite } = reader.reading(query);
        return mapBatches(savepoint, reader.source, sourceQuery, {
          task: ({ state }) => (reader.isShareable(state) ? task : undefined),
          here: rewrite,
          adopt({ countedEffects, blockers, uses, state, ...entries }: Reply, batch) {
            for (const { count, ...effect } of countedEffects) log.note(effect).count += count;
            for (const blocker of blockers) log.block(blocker);
            for (const [at, use] of uses) log.uses.note(at, use);
            return { ...batch, ...unpackEntries(entries), state };
          },
        });
      },
    };
  });
}
