import type { Savepoint } from '../savepoint/savepoint.ts';
import { parseSchemas } from '../families/avro/parse.ts';
import { isNamed } from '../families/avro/schema.ts';
import { AvroSnapshot } from '../families/avro/snapshot.ts';
import { avroTypesOf, renamedType } from '../families/avro/names.ts';
import { fileOfClass, isAvroFile, topLevelClass } from '../families/evolution/source-files.ts';
import { doubt } from '../families/evolution/issue.ts';
import { storedClasses } from '../job/stored-classes.ts';
import { storedIndex } from '../job/stored-index.ts';
import type { TargetJob } from '../job/model.ts';
import type { Finding, Fix } from '../plan/finding.ts';

export const avroSnapshots = (savepoint: Savepoint): AvroSnapshot[] =>
  storedIndex(savepoint).snapshots.filter((snapshot) => snapshot instanceof AvroSnapshot);

const renameFixes = (from: string, names: readonly string[]): Fix[] =>
  names.slice(0, 3).map((to) => ({ label: `It is now ${to}`, patch: { classes: [{ from, to }] } }));

function undeclaredClasses(savepoint: Savepoint, { plan, classes, loader }: TargetJob): Finding[] {
  const stored = storedClasses(savepoint).map(({ name }) => name);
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

function unusedSchemas(savepoint: Savepoint, { plan }: TargetJob): Finding[] {
  const given = [...parseSchemas(plan.sources?.filter(isAvroFile) ?? []).values()];
  if (given.length === 0) return [];
  const snapshots = avroSnapshots(savepoint);
  const known = new Set(
    snapshots.flatMap((snapshot) => [...avroTypesOf(snapshot, plan).values()].map((type) => renamedType(plan, type))),
  );
  const added = given.map(({ name }) => name).filter((name) => !known.has(name));
  const lost = snapshots.flatMap(({ schema, isGeneric }) => {
    if (!isNamed(schema) || !plan.sources!.some(({ name }) => name === `${schema.name}.avsc`)) return [];
    const isDefined = given.some(
      ({ name, aliases }) => name === renamedType(plan, schema) || (isGeneric && aliases.includes(schema.name)),
    );
    const message = `${schema.name}.avsc no longer defines ${schema.name}.`;
    return isDefined ? [] : [doubt('schema-undeclared', message, { mends: renameFixes(schema.name, added) })];
  });
  const isUsed = given.some(({ name, aliases }) => [name, ...aliases].some((one) => known.has(one)));
  if (lost.length > 0 || isUsed) return lost;
  return [doubt('schema-unused', `No state stores a type of the given schemas: ${added.join(', ')}.`)];
}

/**
 * A class that the sources lack counts as untouched. That would hide one that was renamed or deleted in the editor, so
 * a file that stops declaring its class is a doubt.
 */
export function sourceDoubts(savepoint: Savepoint, job: TargetJob): Finding[] {
  if (job.complete || !job.plan.sources?.length) return [];
  return [...undeclaredClasses(savepoint, job), ...unusedSchemas(savepoint, job)];
}
