import { parseSources, type SourceText } from '../java/library.ts';
import { shortName } from '../java/type-text.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { parseSchemas } from '../families/avro/parse.ts';
import { isNamed } from '../families/avro/schema.ts';
import { avroSnapshots } from '../check/source-doubts.ts';
import { fileOfClass, isAvroFile } from '../families/evolution/source-files.ts';
import { untouchedClasses } from '../job/target-job.ts';
import { mergePlan } from '../plan/merge.ts';
import type { Plan } from '../plan/schema.ts';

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
