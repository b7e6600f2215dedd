import type { Command } from 'commander';
import { describe, FLINK_OF_A_JAR } from '../../core/api/describe.ts';
import { InputError } from '../../core/api/io.ts';
import { type LaunchFlags, launchOf, openWithoutData, probed, withLaunchFlags } from '../job-flags.ts';
import { open, type OpenFlags, savepointCommand } from '../open.ts';
import { EXIT, print, reportProblem, tell, terminalProgress } from '../terminal.ts';

async function run(path: string, args: string[], flags: OpenFlags & LaunchFlags): Promise<void> {
  const { oldClasses, flinkLib } = flags;
  const launch = launchOf(flags, args);
  const job = await openWithoutData(path, flags, { launch });
  if (!job && !oldClasses && ((flags.main ?? flags.D ?? flinkLib) !== undefined || args.length > 0))
    throw new InputError(
      "With a savepoint, --main, -D, --flink-lib and a job's arguments need its jar (--old-classes).",
    );
  const progress = terminalProgress();
  const savepoint = job ?? (await open(path, flags, progress));
  const built = !job && flinkLib !== undefined && (await probed(oldClasses!, launch, { ...flags, flinkLib }));
  const { text, unknown } = await describe(savepoint, { flink: flags.flink, launch, progress, ...built });
  await print(text);
  if (/\.jar$/i.test(path) && (flags.flink ?? flinkLib) === undefined)
    tell(`The job is taken to run on Flink ${FLINK_OF_A_JAR}. Name another version with --flink.`);
  savepoint.problems.forEach(reportProblem);
  unknown.forEach(tell);
  if (unknown.length > 0) process.exitCode = EXIT.inPart;
}

export function addDescribe(program: Command): void {
  withLaunchFlags(
    savepointCommand(
      program,
      'describe',
      "print a job's operators, states and types as JSON, with no data, for check to take in place of a savepoint",
      [
        'target/job.jar --flink 1.20 -D parallelism.default=4 -- --env prod > job.json',
        'savepoint-3c7c0a --old-classes job.jar > job.json',
      ],
      "a job's jar, or ",
    ),
  ).action(run);
}
