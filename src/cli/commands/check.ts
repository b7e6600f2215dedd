import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Command, Option } from 'commander';
import { reportMarkdown } from '../../core/check/markdown.ts';
import { reportText } from '../../core/check/plain-text.ts';
import type { Report } from '../../core/check/report.ts';
import { ScanCache } from '../../core/check/scan-cache.ts';
import { checkExport, checkFully, withExport } from '../../core/check/with-export.ts';
import { placeName } from '../../core/check/wording.ts';
import { undecided } from '../../core/families/evolution/loss.ts';
import { InputError } from '../../core/io/errors.ts';
import { printable } from '../../core/io/text.ts';
import type { TargetJobInput } from '../../core/job/model.ts';
import { makeTargetJob } from '../../core/job/target-job.ts';
import { checkAcceptedNames, warningsOf } from '../../core/migrate/losses/accepted-names.ts';
import { parseFlinkVersion } from '../../core/model/flink-version.ts';
import { type Backend, BACKENDS } from '../../core/plan/finding.ts';
import { mergePlan } from '../../core/plan/merge.ts';
import type { Plan } from '../../core/plan/schema.ts';
import { METADATA_FILE } from '../../core/savepoint/metadata/model.ts';
import { readClassFiles } from '../classes.ts';
import { open, type OpenFlags, readPlan, savepointCommand } from '../open.ts';
import { terminalProgress } from '../progress.ts';
import { EXIT, print, tell } from '../terminal.ts';

interface CheckFlags extends OpenFlags {
  readonly classes?: string[];
  readonly newSavepoint?: string;
  readonly flink?: string;
  readonly backend?: Backend;
  readonly acceptLoss?: string[];
  readonly json?: boolean;
  readonly markdown?: boolean;
}

function isSavepoint(path: string): boolean {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? existsSync(join(path, METADATA_FILE)) : basename(path) === METADATA_FILE;
}

/** A plan that only describes serializers, or accepts losses, asks for no export. */
function asksForExport(plan: Plan): boolean {
  return (
    !(plan.serializers ?? plan.acceptLoss) ||
    Object.keys(plan).some((member) => !['$schema', 'version', 'flink', 'serializers', 'acceptLoss'].includes(member))
  );
}

function tellDoubts(report: Report): void {
  const doubts =
    report.export?.doubts ??
    [report, ...report.states].flatMap(({ problems }) => problems).filter(({ severity }) => severity === 'doubt');
  for (const doubt of doubts) tell(['Not judged', placeName(report, doubt), doubt.message].filter(Boolean).join(': '));
}

function statusOf({ restores, losses }: Report): number {
  if (restores === false) return EXIT.doesNotRestore;
  if (undecided(losses).length > 0) return EXIT.loses;
  return restores ? EXIT.done : EXIT.inPart;
}

async function check(path: string, flags: CheckFlags): Promise<void> {
  const progress = terminalProgress();
  const classPaths = flags.classes?.filter((given) => !isSavepoint(given)) ?? [];
  const [newPath, another] = [flags.newSavepoint ?? [], flags.classes?.filter(isSavepoint) ?? []].flat();
  if (another !== undefined)
    throw new InputError(`Give one savepoint of the new job, not both ${newPath} and ${another}.`);
  const flink = flags.flink === undefined ? undefined : parseFlinkVersion(flags.flink);
  const savepoint = await open(path, flags, progress);
  const plan = await readPlan(flags.plan);
  const input: TargetJobInput = {
    plan: mergePlan(plan, { acceptLoss: flags.acceptLoss }),
    flink,
    classFiles: classPaths.length > 0 ? readClassFiles(classPaths) : undefined,
    newSavepoint:
      newPath === undefined ? undefined : await open(newPath, { ...flags, oldClasses: undefined }, progress),
  };
  const targetJob = await makeTargetJob(savepoint, input);
  const scans = new ScanCache();
  let report = await checkFully(savepoint, targetJob, flags.backend, progress, scans);
  if (flags.plan !== undefined && asksForExport(plan))
    report = withExport(report, await checkExport(savepoint, targetJob, progress, scans, flags.backend));
  else await checkAcceptedNames(savepoint, targetJob, warningsOf(report));

  await print(
    printable(
      flags.json ? `${JSON.stringify(report)}\n` : flags.markdown ? reportMarkdown(report) : reportText(report),
    ),
  );
  if (report.restores === null) tellDoubts(report);
  process.exitCode = statusOf(report);
}

export function addCheck(program: Command): void {
  savepointCommand(
    program,
    'check',
    'would the new job restore it? Exits with 0 for yes, 1 for no, 4 for a loss that is not accepted, 3 if it cannot be judged',
    [
      'savepoint-3c7c0a --classes target/job.jar --flink 1.20 --backend rocksdb',
      'savepoint-3c7c0a --flink 2.2 --markdown > upgrade.md',
      'savepoint-3c7c0a --classes src/main/java --plan plan.json --json',
      'savepoint-3c7c0a --new-savepoint staging/savepoint-91d2f4',
    ],
  )
    .option(
      '--classes <path...>',
      "all of the new job's classes: .java, .class, .jar or .avsc files, or folders; or a savepoint of it",
    )
    .option('--new-savepoint <path>', 'a savepoint of the new job, whose operators, states and types are compared')
    .option('--flink <version>', 'the Flink version that will restore, such as 1.20 or 2.2')
    .addOption(
      new Option(
        '--backend <name>',
        'the state backend that will restore; without it, each that can read the layout',
      ).choices(BACKENDS),
    )
    .option('--accept-loss <name...>', 'losses that are meant, by the names that the report gives them, or all')
    .option('--json', 'print the report as JSON')
    .addOption(new Option('--markdown', 'print the report as Markdown').conflicts('json'))
    .action(check);
}
