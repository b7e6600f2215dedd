import type { Job } from '../../core/bytes/job.ts';
import type { NewJob } from '../../core/evolution/new-job.ts';
import type { Plan } from '../../core/evolution/plan/schema.ts';
import { currentSavepoint } from '../session.ts';

/** The changes that the person has drafted, as the page holds them. */
export interface Draft {
  readonly plan: Plan;
}

/** The job that will restore, as the draft describes it. */
export async function newJobOf(_job: Job, { plan }: Draft): Promise<NewJob> {
  const { makeNewJob } = await import('../../core/evolution/extraction/successor.ts');
  return makeNewJob(currentSavepoint(), { plan });
}

/** Verdicts and previews of a draft. */
export const whatIfCalls = {};
