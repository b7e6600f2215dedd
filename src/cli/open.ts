import { availableParallelism } from 'node:os';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../core/io/errors.ts';
import type { Progress } from '../core/io/progress.ts';
import { readText } from '../core/io/source.ts';
import { openAsGiven } from '../core/api/open.ts';
import { EMPTY_PLAN, type Plan } from '../core/plan/schema.ts';
import { parsePlan } from '../core/plan/text.ts';
import { defaultThreads, withPool } from '../core/api/pool/pool.ts';
import type { Savepoint } from '../core/savepoint/savepoint.ts';
import { readClassFiles } from './classes.ts';
import { filesAt, savepointFiles } from './node-files.ts';
import { loadPlugins } from './plugins.ts';
import { examplesText } from './terminal.ts';
import { startThread } from './threads.ts';

export interface OpenFlags {
  /** The classes that wrote the savepoint. */
  readonly oldClasses?: readonly string[] | undefined;
  readonly plugin?: readonly string[] | undefined;
  readonly plan?: string | undefined;
  readonly threads?: number | undefined;
}

const MOST_THREADS = 64;

function parseThreads(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MOST_THREADS)
    throw new InvalidArgumentError(`Write a number from 1 to ${MOST_THREADS}.`);
  return Number(text);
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
    .option(
      '--threads <number>',
      'to filter, dump or migrate a large state (default: the cores, up to 4)',
      parseThreads,
    )
    .addHelpText('after', examplesText(examples.map((example) => `${name} ${example}`)));
}

export async function readPlan(path: string | undefined): Promise<Plan> {
  if (path === undefined) return EMPTY_PLAN;
  const file = filesAt(path, path).find(({ name }) => name === path);
  if (!file) throw new InputError(`${path} is a folder, not a plan.`);
  return parsePlan(await readText(file), path);
}

export async function open(path: string, flags: OpenFlags, progress: Progress): Promise<Savepoint> {
  const opening = {
    oldClasses: flags.oldClasses && readClassFiles(flags.oldClasses),
    layouts: (await readPlan(flags.plan)).serializers,
    plugins: await loadPlugins(flags.plugin),
    progress,
  };
  const files = await savepointFiles(path, progress);
  const threads = (flags.threads ?? defaultThreads(availableParallelism())) - 1;
  return withPool(await openAsGiven(files, opening), files, opening, { threads, start: startThread });
}
