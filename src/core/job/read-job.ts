import { InputError } from '../io/errors.ts';
import { type ByteSource, type FileSet, readText } from '../io/source.ts';
import { isGiven } from '../java/compiled/read.ts';
import { definitionsOf, loadClasses } from '../java/library.ts';
import type { ClassLibrary } from '../java/model.ts';
import type { FlinkVersion } from '../model/flink-version.ts';
import type { JobDeclaration, JobLaunch } from '../model/job-declaration.ts';

/** Code that builds a job names one of these. */
export const ENVIRONMENTS = /(Execution|Table)Environment\b/;

export const PLAIN_LAUNCH: JobLaunch = { args: [], settings: {} };

const isCompiled = ({ name }: ByteSource): boolean => isGiven(name, 'jar') || isGiven(name, 'class');

// The page asks again after every edit of a plan.
const readings = new WeakMap<ClassLibrary, Map<string, JobDeclaration | undefined>>();

async function readOnce(
  library: ClassLibrary,
  launch: JobLaunch,
  flink: FlinkVersion,
): Promise<JobDeclaration | undefined> {
  const known = readings.get(library) ?? new Map<string, JobDeclaration | undefined>();
  const id = JSON.stringify([launch, flink]);
  if (!known.has(id)) {
    const { readCompiledJob } = await import('./reading/compiled-job.ts');
    readings.set(library, known.set(id, readCompiledJob(library, launch, flink)));
  }
  return known.get(id);
}

const hasBytecode = (library: ClassLibrary, name: string): boolean =>
  definitionsOf(library).find(name)?.compiled !== undefined;

/** What the job in these files declares. Undefined if they hold no job, only data classes. `loaded` are their classes. */
export async function readJob(
  files: FileSet,
  launch: JobLaunch,
  flink: FlinkVersion,
  loaded?: ClassLibrary,
): Promise<JobDeclaration | undefined> {
  const { mainClass } = launch;
  const library = loaded ?? (await loadClasses(files.filter(isCompiled)));
  const canRead = mainClass === undefined ? files.some(isCompiled) : hasBytecode(library, mainClass);
  const declaration = canRead ? await readOnce(library, launch, flink) : undefined;
  if (declaration) return declaration;
  for (const file of files) {
    if (!isGiven(file.name, 'java') || !ENVIRONMENTS.test(await readText(file))) continue;
    const reason = `${file.name} builds a job, which is read only from its jar or its class files`;
    return { mainClass, operators: [], gaps: [{ reason, needs: 'classes' }] };
  }
  if (mainClass === undefined) return undefined;
  throw new InputError(`The main class ${mainClass} is not among the compiled classes.`);
}

/** The job among the classes that wrote a savepoint, if it was started as the new one will be. */
export function readOldJob(
  library: ClassLibrary,
  launch: JobLaunch,
  flink: FlinkVersion,
): Promise<JobDeclaration | undefined> {
  const { mainClass } = launch;
  const isThere = mainClass !== undefined && hasBytecode(library, mainClass);
  return readOnce(library, { ...launch, mainClass: isThere ? mainClass : undefined }, flink);
}
