import { type Command, Option } from 'commander';
import type { Job } from '../core/bytes/job.ts';
import { readText } from '../core/bytes/source.ts';
import { knowledgeOf } from '../core/evolution/extraction/knowledge.ts';
import { EMPTY_PLAN, type Plan } from '../core/evolution/plan/schema.ts';
import { parsePlan } from '../core/evolution/plan/text.ts';
import { loadClasses } from '../core/java/library.ts';
import { openSavepoint, type Savepoint } from '../core/savepoint/savepoint.ts';
import { describedFamilies } from '../core/serializers/described/families.ts';
import { SnapshotRegistry } from '../core/serializers/registry.ts';
import { readClassFiles } from './classes.ts';
import { filesAt, savepointFiles } from './node-files.ts';
import { InputError } from '../core/bytes/errors.ts';
import { loadPlugins } from './plugins.ts';
import { examplesText } from './terminal.ts';

export interface OpenFlags {
  /** The classes that wrote the savepoint. */
  readonly oldClasses?: readonly string[] | undefined;
  readonly plugin?: readonly string[] | undefined;
  readonly plan?: string | undefined;
}

/** A subcommand that takes a savepoint, with the flags of `OpenFlags`. */
export function savepointCommand(
  program: Command,
  name: string,
  description: string,
  examples: readonly string[],
): Command {
  return program
    .command(name)
    .description(description)
    .argument('<path>', 'a savepoint or checkpoint folder, its _metadata, or an archive of it')
    .option('--old-classes <path...>', 'the classes that wrote it, for values stored without a schema')
    .option('--plan <file>', 'a plan; commands that only read take its serializer layouts')
    .addOption(
      new Option('--plugin <module>', 'a module that defines custom serializers').argParser(
        (path: string, earlier: string[] | undefined) => [...(earlier ?? []), path],
      ),
    )
    .addHelpText('after', examplesText(examples.map((example) => `${name} ${example}`)));
}

export async function readPlan(path: string | undefined): Promise<Plan> {
  if (path === undefined) return EMPTY_PLAN;
  const file = filesAt(path, path).find(({ name }) => name === path);
  if (!file) throw new InputError(`${path} is a folder, not a plan.`);
  return parsePlan(await readText(file), path);
}

export async function open(path: string, flags: OpenFlags, job: Job): Promise<Savepoint> {
  const classes = flags.oldClasses && (await loadClasses(readClassFiles(flags.oldClasses)));
  const { serializers = [] } = await readPlan(flags.plan);
  const registry = new SnapshotRegistry([...describedFamilies(serializers), ...(await loadPlugins(flags.plugin))]);
  return openSavepoint(await savepointFiles(path, job), {
    registry,
    knowledge: classes && ((major) => knowledgeOf(classes, major)),
    job,
  });
}
