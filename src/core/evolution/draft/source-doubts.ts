import { parseSources, type SourceText } from '../../java/library.ts';
import { shortName } from '../../java/type-text.ts';
import type { Savepoint } from '../../savepoint/savepoint.ts';
import { parseSchemas } from '../../serializers/avro/parse.ts';
import { isNamed } from '../../serializers/avro/schema.ts';
import { AvroSnapshot } from '../../serializers/avro/snapshot.ts';
import { avroTypesOf, renamedType } from '../avro/names.ts';
import { doubt } from '../check/issue.ts';
import { storedClasses } from '../extraction/stored-classes.ts';
import { storedIndex } from '../extraction/stored-index.ts';
import { untouchedClasses } from '../extraction/successor.ts';
import type { NewJob } from '../new-job.ts';
import { mergePlan } from '../plan/merge.ts';
import type { Plan } from '../plan/schema.ts';
import type { Finding, Mend } from '../report.ts';
import { fileOfClass, isAvroFile, topLevelClass } from './sources.ts';

const avroSnapshots = (savepoint: Savepoint): AvroSnapshot[] =>
  storedIndex(savepoint).snapshots.filter((snapshot) => snapshot instanceof AvroSnapshot);

/** Adds files to the plan's sources, each under the name of the generated file that it takes the place of. */
export async function adoptSources(savepoint: Savepoint, plan: Plan, given: readonly SourceText[]): Promise<Plan> {
  const schemas = given.filter(isAvroFile);
  parseSchemas(schemas);
  const java = given.filter((source) => !isAvroFile(source));
  const { classes } = await parseSources(java, untouchedClasses(savepoint, plan));
  const roots = avroSnapshots(savepoint).flatMap(({ schema }) => (isNamed(schema) ? `${schema.name}.avsc` : []));
  const sources = [
    ...java.map(({ name, text }) => {
      const main = classes.find((model) => model.file === name && name.endsWith(`${shortName(model.name)}.java`));
      return { name: main ? fileOfClass(main.name) : name, text };
    }),
    ...schemas.map(({ name, text }) => ({
      name: roots.find((root) => `.${root}`.endsWith(`.${name.split('/').at(-1)}`)) ?? name,
      text,
    })),
  ];
  const isDistinct = new Set(sources.map(({ name }) => name)).size === sources.length;
  return mergePlan(plan, { sources: isDistinct ? sources : [...given] });
}

const renameMends = (from: string, names: readonly string[]): Mend[] =>
  names.slice(0, 3).map((to) => ({ label: `It is now ${to}`, patch: { classes: [{ from, to }] } }));

function undeclaredClasses(savepoint: Savepoint, { plan, classes, loader }: NewJob): Finding[] {
  const stored = storedClasses(savepoint).map(({ name }) => name);
  const known = new Set(stored.map(loader.rename));
  return stored.flatMap((from) => {
    const name = loader.rename(from);
    const file = classes.get(topLevelClass(name))?.file ?? fileOfClass(name);
    if (classes.get(name) || !plan.sources?.some((source) => source.name === file)) return [];
    const added = classes.names().filter((other) => classes.get(other)!.file === file && !known.has(other));
    const message = `${file} no longer declares ${name}. Flink fails without a class that the savepoint names.`;
    return [doubt('class-undeclared', message, { mends: renameMends(from, added) })];
  });
}

function unusedSchemas(savepoint: Savepoint, { plan }: NewJob): Finding[] {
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
    return isDefined ? [] : [doubt('schema-undeclared', message, { mends: renameMends(schema.name, added) })];
  });
  const isUsed = given.some(({ name, aliases }) => [name, ...aliases].some((one) => known.has(one)));
  if (lost.length > 0 || isUsed) return lost;
  return [doubt('schema-unused', `No state stores a type of the given schemas: ${added.join(', ')}.`)];
}

/**
 * A class that the sources lack counts as untouched. That would hide one that was renamed or deleted in the editor, so
 * a file that stops declaring its class is a doubt.
 */
export function sourceDoubts(savepoint: Savepoint, job: NewJob): Finding[] {
  if (job.complete || !job.plan.sources?.length) return [];
  return [...undeclaredClasses(savepoint, job), ...unusedSchemas(savepoint, job)];
}
