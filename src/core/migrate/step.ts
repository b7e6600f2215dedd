import type { Savepoint } from '../savepoint/savepoint.ts';
import type { MigrationLog } from './log.ts';
import type { TargetJob } from '../job/model.ts';

/**
 * One part of a plan, as a view of the savepoint with that part applied. It reads no more than it must to decide:
 * entries change as they are read, through `rewriteStates`. It throws `InputError` for a plan that cannot be meant.
 */
export type Step = (savepoint: Savepoint, job: TargetJob, log: MigrationLog) => Savepoint | Promise<Savepoint>;
