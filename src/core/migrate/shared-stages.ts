import type { TargetJob, TargetJobInput } from '../job/model.ts';
import { makeTargetJob } from '../job/target-job.ts';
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
import type { LogReport } from './log.ts';
import { type Migration, planMigration } from './planning.ts';

// Each thread plans the same migration by itself. With a batch it sends back what that added to its log.

type Settings = Pick<TargetJobInput, 'plan' | 'flink' | 'launch'>;

interface Reply extends PackedEntries {
  readonly state: number;
  readonly report: LogReport;
}

export const migrateRunner: TaskRunner<Settings, Reply> = async (savepoint, { settings, files }) => {
  const targetJob = await makeTargetJob(savepoint, { ...settings, classFiles: files });
  const { inPlace, log } = await planMigration(savepoint, targetJob);
  const views = inPlace.operators.flatMap(({ subtasks }) => subtasks.flatMap(readersOf));
  return ({ operator }, { reader, index }) => {
    const view = views.find((one): one is RewrittenReader => one instanceof RewrittenReader && one.source === reader)!;
    const pipeline = view.pipeline(index);
    return async (batch) => {
      const [result, report] = await log.collect(operator.id, () => pipeline(batch));
      return { ...packEntries(result), state: result.state, report };
    };
  };
};

/** The migration's result, read with the help of the savepoint's pool. */
export function sharedResult(savepoint: Savepoint, { input, flink }: TargetJob, { result, log }: Migration): Savepoint {
  const { plan, classFiles, classes, newSavepoint, declaration, launch } = input;
  // Only what files and plain data tell can be planned again elsewhere.
  if (!savepoint.pool || newSavepoint || declaration || (classes && !classFiles)) return result;
  const task: Task<Settings> = { kind: 'migrate', settings: { plan, flink, launch }, files: classFiles };
  return replaceReaders(result, (reader) => {
    if (!(reader instanceof RewrittenReader)) return reader;
    return {
      ...reader.header,
      read(query) {
        const { sourceQuery, rewrite } = reader.reading(query);
        return mapBatches(savepoint, reader.source, sourceQuery, {
          task: ({ state }) => (reader.isShareable(state) ? task : undefined),
          here: rewrite,
          adopt({ report, state, ...entries }: Reply, batch) {
            log.add(report);
            return { ...batch, ...unpackEntries(entries), state };
          },
        });
      },
    };
  });
}
