import { resolve } from 'node:path';
import type { Command } from 'commander';
import { checkExport } from '../../core/check/with-export.ts';
import { lossNames } from '../../core/families/evolution/loss.ts';
import { hasRecordCode } from '../../core/families/pojo/record-constructor.ts';
import { printable } from '../../core/io/text.ts';
import { makeTargetJob } from '../../core/job/target-job.ts';
import { EntryError } from '../../core/migrate/entry-error.ts';
import { BlockedError, dryRun, exportSavepoint, LossError } from '../../core/migrate/export.ts';
import { parseFlinkVersion } from '../../core/model/flink-version.ts';
import { toJson, type Value } from '../../core/model/value.ts';
import type { Blocker, CountedEffect } from '../../core/plan/finding.ts';
import { mergePlan } from '../../core/plan/merge.ts';
import { readClassFiles } from '../classes.ts';
import { folderSink } from '../node-sink.ts';
import { open, type OpenFlags, readPlan, savepointCommand } from '../open.ts';
import { interruption, terminalProgress } from '../progress.ts';
import { bytesText, EXIT, placeText, print, tell } from '../terminal.ts';

interface MigrateFlags extends OpenFlags {
  readonly out?: string;
  readonly classes?: string[];
  readonly flink?: string;
  readonly newSavepoint?: string;
  readonly acceptLoss?: string[];
  readonly dryRun?: boolean;
}

const HEADINGS = { change: 'changed', loss: 'LOST', doubt: 'NOT JUDGED' } as const;

type Printed = Omit<CountedEffect, 'code'>;

async function printEffects(effects: readonly Printed[]): Promise<void> {
  for (const effect of effects) {
    const count = effect.unit === undefined ? '' : ` (${effect.unit}: ${effect.count})`;
    const line = `${HEADINGS[effect.kind]}: ${placeText(effect)}${effect.message}${count}`;
    if (effect.kind !== 'doubt') await print(`${printable(line)}\n`);
    else if (effect.unit === undefined || effect.count > 0) {
      tell(line);
      process.exitCode = EXIT.inPart;
    }
  }
}

/** A check of the result repeats the export's own doubts. */
function withDoubts(effects: readonly CountedEffect[], doubts: readonly Blocker[]): Printed[] {
  const told = new Set(effects.filter(({ kind }) => kind === 'doubt').map((one) => placeText(one) + one.message));
  const others = doubts.filter((doubt) => !told.has(placeText(doubt) + doubt.message));
  return [...effects, ...others.map((doubt): Printed => ({ ...doubt, kind: 'doubt', count: 0 }))];
}

function explainRefusal(error: BlockedError | EntryError): void {
  tell('Nothing was written.');
  if (error instanceof EntryError) return tell(error.message);
  for (const blocker of error.blockers) {
    tell(`${placeText(blocker)}${blocker.message}`);
    for (const { label, patch, asks } of blocker.mends) {
      tell(`  ${label}: add to the plan ${toJson(patch as Value).slice(1, -1)}${asks ? `, with "${asks}"` : ''}`);
    }
  }
  if (error instanceof LossError) tell(`If that is meant, run it again with --accept-loss ${lossNames(error.losses)}`);
}

function quoted(path: string): string {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

async function migrate(path: string, flags: MigrateFlags, command: Command): Promise<void> {
  const out = flags.dryRun
    ? undefined
    : (flags.out ?? command.error("error: required option '--out <folder>' not specified"));
  const sink = out === undefined ? undefined : folderSink(out, path);
  const progress = terminalProgress(interruption(() => sink?.discardNow()));
  const savepoint = await open(path, flags, progress);
  const targetJob = await makeTargetJob(savepoint, {
    plan: mergePlan(await readPlan(flags.plan), { acceptLoss: flags.acceptLoss }),
    flink: flags.flink === undefined ? undefined : parseFlinkVersion(flags.flink),
    classFiles: flags.classes && readClassFiles(flags.classes),
    newSavepoint:
      flags.newSavepoint === undefined
        ? undefined
        : await open(flags.newSavepoint, { ...flags, oldClasses: undefined }, progress),
  });
  try {
    // Only a check of the result shows an operator or a kind of state that the new job's savepoint lacks,
    // or a value that a record's constructor refuses.
    const isChecked = targetJob.newSavepoint !== undefined || hasRecordCode(savepoint, targetJob);
    const { blockers = [], doubts = [] } = isChecked ? await checkExport(savepoint, targetJob, progress) : {};
    if (blockers.length > 0) throw new BlockedError(blockers);
    if (!sink) return await printEffects(withDoubts(await dryRun(savepoint, targetJob, progress), doubts));
    const { effects, entries, bytes } = await exportSavepoint(savepoint, targetJob, sink, progress);
    await printEffects(withDoubts(effects, doubts));
    await print(
      printable(
        `Wrote and read back ${entries} entries, ${bytesText(bytes)}. Restore it with:\n  flink run -s ${quoted(resolve(out!))} your-job.jar\n`,
      ),
    );
  } catch (error) {
    if (!(error instanceof BlockedError || error instanceof EntryError)) throw error;
    explainRefusal(error);
    process.exitCode = EXIT.doesNotRestore;
  }
}

export function addMigrate(program: Command): void {
  savepointCommand(
    program,
    'migrate',
    'write a new savepoint for the new job; with no classes and no plan, a self-contained copy',
    ['savepoint-3c7c0a --classes job.jar --plan plan.json --out migrated', 'checkpoints/chk-42 --out as-savepoint'],
  )
    .option('--out <folder>', 'a new or empty folder')
    .option('--classes <path...>', "all of the new job's classes: .java, .class, .jar or .avsc files, or folders")
    .option('--flink <version>', 'the Flink version that will restore, such as 1.20 or 2.2')
    .option(
      '--new-savepoint <path>',
      'a savepoint of the new job, whose operators, states and types the export must fit',
    )
    .option('--accept-loss <name...>', 'losses that are meant, by the names that check gives them, or all')
    .option('--dry-run', 'count what would change and be lost, and write nothing')
    .action(migrate);
}
