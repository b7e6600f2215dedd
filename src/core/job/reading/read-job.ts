import { InputError } from '../../io/errors.ts';
import { type FileSet, readText } from '../../io/source.ts';
import { isGiven } from '../../java/compiled/read.ts';
import { loadClasses } from '../../java/library.ts';
import type { JobDeclaration, JobLaunch } from '../../model/job-declaration.ts';
import { declareJob } from './declare-job.ts';
import { ENVIRONMENTS, findMainClass } from './main-class.ts';
import type { FlinkVersion } from './types/extraction.ts';

/** The first source file that builds a job. */
async function jobSource(files: FileSet): Promise<string | undefined> {
  for (const file of files) if (isGiven(file.name, 'java') && ENVIRONMENTS.test(await readText(file))) return file.name;
  return undefined;
}

/** What the job in these files declares. Undefined if they hold no job, only data classes. */
export async function readJob(
  files: FileSet,
  launch: JobLaunch,
  flink: FlinkVersion,
): Promise<JobDeclaration | undefined> {
  const library = await loadClasses(files.filter(({ name }) => !isGiven(name, 'java')));
  const isCompiled = launch.mainClass === undefined || library.get(launch.mainClass) !== undefined;
  const main = isCompiled ? (launch.mainClass ?? findMainClass(library)) : undefined;
  if (typeof main === 'string') return declareJob(library, main, launch, flink);
  if (main) return { operators: [], gaps: [main] };
  const source = await jobSource(files);
  if (source !== undefined) {
    const reason = `${source} builds a job, which is read only from its jar or its class files`;
    return { mainClass: launch.mainClass, operators: [], gaps: [{ reason, needs: 'classes' }] };
  }
  if (isCompiled) return undefined;
  throw new InputError(`The main class ${launch.mainClass} is not among the compiled classes.`);
}
