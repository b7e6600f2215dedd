import type { Job } from '../core/bytes/job.ts';
import { openSavepoint, type Savepoint } from '../core/savepoint/savepoint.ts';
import { savepointFiles } from './node-files.ts';

export interface OpenFlags {
  /** The classes that wrote the savepoint. */
  readonly oldClasses?: readonly string[] | undefined;
  readonly plugin?: readonly string[] | undefined;
}

export async function open(path: string, _flags: OpenFlags, job: Job): Promise<Savepoint> {
  return openSavepoint(await savepointFiles(path), { job });
}
