import { checkAcceptedNames } from '../../src/core/check/accepted-names.ts';
import { folderSink } from '../../src/cli/node-sink.ts';
import { unwatched } from '../../src/core/io/progress.ts';
import { makeTargetJob } from '../../src/core/job/target-job.ts';
import { exportSavepoint } from '../../src/core/migrate/export.ts';
import { EMPTY_PLAN } from '../../src/core/plan/schema.ts';
import { pickEntries } from '../../src/core/savepoint/batch-builder.ts';
import { entryCount } from '../../src/core/savepoint/part.ts';
import { rewriteStates } from '../../src/core/savepoint/rewrite.ts';
import { fixture, openFolder } from './fixtures.ts';

export const REPEATS = 300_000;

/** Four dogs, each `REPEATS` times. Flink never repeats a key: this is only enough work for a pool. */
export async function writeManyDogs(folder: string) {
  const path = fixture('evolution/int-to-long/savepoint-2.2.0');
  const dogs = await openFolder(path);
  const many = rewriteStates(dogs, (_operator, { info }) =>
    info.name === 'dog'
      ? {
          stage: () => (batch) =>
            pickEntries(
              batch,
              Array.from({ length: REPEATS * entryCount(batch) }, (_, index) => index % entryCount(batch)),
            ),
        }
      : undefined,
  );
  await exportSavepoint(
    many,
    await makeTargetJob(many, { plan: EMPTY_PLAN }),
    folderSink(folder, path),
    unwatched,
    checkAcceptedNames,
  );
  return folder;
}
