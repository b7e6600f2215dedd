import { doubt } from '../families/evolution/issue.ts';
import { fileOfClass, renameFixes, schemaLanguages, topLevelClass } from '../families/evolution/source-files.ts';
import type { Finding } from '../plan/finding.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import type { TargetJob } from './model.ts';
import { storedClasses } from './stored-classes.ts';
import { storedIndex } from './stored-index.ts';

function undeclaredClasses(savepoint: Savepoint, { plan, classes, loader, evolutions }: TargetJob): Finding[] {
  const stored = storedClasses(savepoint, evolutions).map(({ name }) => name);
  const known = new Set(stored.map(loader.rename));
  const declaredIn = (file: string): string[] => classes.names().filter((name) => classes.get(name)!.file === file);
  return stored.flatMap((from) => {
    const name = loader.rename(from);
    if (classes.get(name)) return [];
    const path = classes.get(topLevelClass(name))?.file ?? fileOfClass(name);
    // A file may be named without its folders, unless it holds a stored namesake from another package.
    const file = plan.sources!.find(
      (source) =>
        source.name === path ||
        (path.endsWith(`/${source.name}`) && !declaredIn(source.name).some((other) => known.has(other))),
    )?.name;
    if (file === undefined) return [];
    const added = declaredIn(file).filter((other) => !known.has(other));
    const message = `${file} no longer declares ${name}. Flink fails without a class that the savepoint names.`;
    return [doubt('class-undeclared', message, { mends: renameFixes(from, added) })];
  });
}

/**
 * A class that the sources lack counts as untouched. That would hide one that was renamed or deleted in the editor, so
 * a file that stops declaring its class is a doubt.
 */
export function sourceDoubts(savepoint: Savepoint, job: TargetJob): Finding[] {
  if (job.complete || !job.plan.sources?.length) return [];
  const { snapshots } = storedIndex(savepoint);
  const ofSchemas = schemaLanguages(job.evolutions).flatMap((language) => language.doubts(snapshots, job.plan));
  return [...undeclaredClasses(savepoint, job), ...ofSchemas];
}
