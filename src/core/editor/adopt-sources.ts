import { fileOfClass, isSchemaFile, schemaLanguages } from '../families/evolution/source-files.ts';
import { parseSources, type SourceText } from '../java/library.ts';
import { shortName } from '../java/type-text.ts';
import { storedIndex } from '../job/stored-index.ts';
import { untouchedClasses } from '../job/target-job.ts';
import { mergePlan } from '../plan/merge.ts';
import type { Plan } from '../plan/schema.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';

/** Adds files to the plan's sources, each under the name of the generated file that it takes the place of. */
export async function adoptSources(savepoint: Savepoint, plan: Plan, given: readonly SourceText[]): Promise<Plan> {
  const evolutions = await savepoint.registry.evolutions();
  const schemas = schemaLanguages(evolutions).flatMap((language) => {
    const files = given.filter(language.isFile);
    language.parse(files);
    const stored = language.print(storedIndex(savepoint).snapshots, plan);
    return files.map(({ name, text }) => ({
      name: stored.find((file) => `.${file.name}`.endsWith(`.${name.split('/').at(-1)}`))?.name ?? name,
      text,
    }));
  });
  const java = given.filter((source) => !isSchemaFile(source, evolutions));
  const { classes } = await parseSources(java, untouchedClasses(savepoint, plan, evolutions));
  const sources = [
    ...java.map(({ name, text }) => {
      const main = classes.find((model) => model.file === name && name.endsWith(`${shortName(model.name)}.java`));
      return { name: main ? fileOfClass(main.name) : name, text };
    }),
    ...schemas,
  ];
  const isDistinct = new Set(sources.map(({ name }) => name)).size === sources.length;
  return mergePlan(plan, { sources: isDistinct ? sources : [...given] });
}
