import type { Savepoint } from '../../savepoint/savepoint.ts';
import { defaultTarget } from '../flink-version.ts';
import type { NewJob, NewJobInput } from '../new-job.ts';

export async function makeNewJob(savepoint: Savepoint, { plan, flink }: NewJobInput): Promise<NewJob> {
  const initialValue = (): { known: false; reason: string } => ({ known: false, reason: 'The class is not given.' });
  return {
    flink: flink ?? defaultTarget(savepoint.metadata),
    plan,
    classes: { get: () => undefined, names: () => [], initialValue },
    complete: false,
    successor: (_operator, piece) => ({ schema: piece.schema, missing: [] }),
    snapshotOfClass: () => undefined,
    isPrimitive: () => false,
    initialValue,
  };
}
