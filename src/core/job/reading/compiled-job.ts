import type { ClassLibrary } from '../../java/model.ts';
import type { JobDeclaration, JobLaunch } from '../../model/job-declaration.ts';
import { declareJob } from './declare-job.ts';
import { findMainClass } from './main-class.ts';
import type { FlinkVersion } from './types/extraction.ts';

/** What the job in these compiled classes declares. Undefined if they hold no job, only data classes. */
export function readCompiledJob(
  library: ClassLibrary,
  launch: JobLaunch,
  flink: FlinkVersion,
): JobDeclaration | undefined {
  const main = launch.mainClass ?? findMainClass(library);
  if (typeof main === 'string') return declareJob(library, main, launch, flink);
  return main && { operators: [], gaps: [main] };
}
