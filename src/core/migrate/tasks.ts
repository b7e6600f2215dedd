import { ExplorerError, FormatError } from '../io/errors.ts';
import type { Progress } from '../io/progress.ts';
import type { Sink } from '../io/sink.ts';
import type { TargetJob } from '../job/model.ts';
import { isAtLeast, newestMetadata } from '../model/flink-version.ts';
import type { CountedEffect } from '../plan/finding.ts';
import { SINCE } from '../savepoint/metadata/model.ts';
import type { StateReader } from '../savepoint/part.ts';
import { type Operator, readersOf, type Savepoint, type Subtask } from '../savepoint/savepoint.ts';
import { countEntries } from '../savepoint/write/entry-counts.ts';
import { divideWork, finishSavepoint, verifyInput, type Written } from '../savepoint/write/savepoint.ts';
import { type SubtaskWork, writeSubtask, type WrittenSubtask } from '../savepoint/write/subtask.ts';
import { type LogReport, MigrationLog } from './log.ts';
import { planMigration } from './planning.ts';
import { refuseAfterReading, refuseIfBlocked, refuseLosses } from './refusals.ts';
import { sharedResult } from './shared-stages.ts';

// An export is independent tasks and one commit. Tasks and their results are JSON, so any thread or process that has
// opened the same savepoint for the same job can run any of them, in any order.

/** What a thread needs to plan, run or commit tasks. It follows from the savepoint and the job alone. */
export interface ExportInput {
  readonly savepoint: Savepoint;
  readonly targetJob: TargetJob;
  readonly log: MigrationLog;
  /** The migrated savepoint, as a view. */
  readonly result: Savepoint;
  /** Its operators, by their ids in the input. */
  readonly operators: ReadonlyMap<string, Operator>;
  readonly checkEffects: EffectsCheck;
}

/** Throws for an accepted name that is no loss. It is handed in, since only `check` knows the losses of a restore. */
export type EffectsCheck = (savepoint: Savepoint, job: TargetJob, effects: readonly CountedEffect[]) => Promise<void>;

/** Writes one subtask of one operator, with its range of key groups. */
export interface ExportTask extends Omit<SubtaskWork, 'keepsLayout'> {
  /** Its id in the input. */
  readonly operator: string;
  readonly subtask: number;
  /** Why the operator's heap snapshots are copied as they are, if they are. */
  readonly whyNative?: string | undefined;
}

export interface TaskResult {
  readonly task: ExportTask;
  readonly written: WrittenSubtask;
  readonly report: LogReport;
}

export interface ExportSummary extends Written {
  readonly effects: readonly CountedEffect[];
}

/** Throws for all that the snapshots and the plan show to be in the way. */
export async function exportInput(
  savepoint: Savepoint,
  targetJob: TargetJob,
  checkEffects: EffectsCheck,
): Promise<ExportInput> {
  const migration = await planMigration(savepoint, targetJob);
  refuseIfBlocked(migration);
  const result = { ...sharedResult(savepoint, targetJob, migration), decoding: migration.newDecoding };
  const operators = new Map(migration.inPlace.operators.map(({ id }, index) => [id, result.operators[index]!]));
  return { savepoint, targetJob, log: migration.log, result, operators, checkEffects };
}

async function whyUnsplit(reader: StateReader, progress: Progress): Promise<string | undefined> {
  try {
    for await (const batch of reader.read()) {
      if (batch.unsplit !== undefined) return batch.unsplit;
      await progress.advance(0);
    }
  } catch (error) {
    if (!(error instanceof ExplorerError) || (error instanceof FormatError && error.code !== 'unsupported'))
      throw error;
    return error.message;
  }
  return undefined;
}

/** A heap snapshot has no lengths, so one with values that cannot be decoded can be copied, but not converted. */
async function whyNative({ subtasks }: Operator, progress: Progress): Promise<string | undefined> {
  const readers = subtasks.flatMap(readersOf);
  if (!readers.every(({ key, layout }) => !key || layout === 'heap' || layout === 'raw-timers')) return undefined;
  for (const reader of readers.filter(({ layout }) => layout === 'heap')) {
    const reason = await whyUnsplit(reader, progress);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

export async function planExport(
  { targetJob, result, operators }: ExportInput,
  progress: Progress,
): Promise<ExportTask[]> {
  const shares = divideWork(result);
  const unpacksOperatorState = !isAtLeast(targetJob.flink, 1, 19);
  const tasks: ExportTask[] = [];
  for (const [id, operator] of operators) {
    const common = { operator: id, whyNative: await whyNative(operator, progress), unpacksOperatorState };
    for (const subtask of operator.subtasks) tasks.push({ ...common, subtask: subtask.index, ...shares.get(subtask)! });
  }
  return tasks;
}

function targetOf({ operators }: ExportInput, task: ExportTask): readonly [Operator, Subtask] {
  const operator = operators.get(task.operator);
  // Only subtasks without state are ever absent, so the first guess is nearly always right.
  const guess = operator?.subtasks[task.subtask];
  const subtask =
    guess?.index === task.subtask ? guess : operator?.subtasks.find(({ index }) => index === task.subtask);
  if (!operator || !subtask)
    throw new ExplorerError(`The export has no subtask ${task.subtask} of the operator ${task.operator}.`);
  return [operator, subtask];
}

/** The tasks of one `input` run one at a time. Whoever runs them discards the sink if any fails. */
export async function runTask(
  input: ExportInput,
  task: ExportTask,
  sink: Sink,
  progress: Progress,
): Promise<TaskResult> {
  const work = { ...task, keepsLayout: task.whyNative !== undefined };
  const [written, report] = await input.log.collect(task.operator, () =>
    writeSubtask(input.result, ...targetOf(input, task), work, sink, progress),
  );
  return { task, written, report };
}

/** The readers in which a task changes entries. */
export const rewrittenBy = (input: ExportInput, task: ExportTask): StateReader[] =>
  readersOf(targetOf(input, task)[1]).filter(({ layout }) => layout === 'rewritten');

/** Reads what a task would change, and writes nothing. */
export async function tryTask(
  input: ExportInput,
  task: ExportTask,
  progress: Progress,
): Promise<Omit<TaskResult, 'written'>> {
  const [, report] = await input.log.collect(task.operator, async () => {
    for (const reader of rewrittenBy(input, task)) await countEntries(reader, () => {}, progress);
  });
  return { task, report };
}

/** Adds up what the tasks found, and throws for what only the whole shows. Losses are left to the caller. */
export async function sumUp(
  { savepoint, targetJob, log, operators, checkEffects }: ExportInput,
  results: readonly Omit<TaskResult, 'written'>[],
): Promise<readonly CountedEffect[]> {
  const sum = log.copy();
  for (const { operator, whyNative: reason } of results.map(({ task }) => task)) {
    if (reason === undefined) continue;
    sum.note({
      code: 'heap-layout-kept',
      kind: 'doubt',
      operator: operators.get(operator)!.id,
      message: `Its keyed state is copied in the heap backend's own layout, which only that backend restores. ${reason}`,
    });
  }
  for (const { report } of results) sum.add(report);
  refuseAfterReading(savepoint, targetJob, sum);
  await checkEffects(savepoint, targetJob, sum.countedEffects);
  return sum.countedEffects;
}

/** Kryo's version is told by that of `_metadata`, so it follows the Flink that the values were written for. */
function metadataVersion({ metadata }: Savepoint, { flink }: TargetJob): number {
  const oldest = flink.major === 2 ? SINCE.operatorNames : SINCE.coordinators;
  return Math.min(Math.max(metadata.version, oldest), newestMetadata(flink));
}

/** Checks the export as a whole, writes `_metadata`, and reads the savepoint back. `results` may be in any order. */
export async function commit(
  input: ExportInput,
  results: readonly TaskResult[],
  sink: Sink,
  progress: Progress,
): Promise<ExportSummary> {
  const { savepoint, targetJob, result } = input;
  const subtasks = result.operators.flatMap((operator) => operator.subtasks);
  const resultOf = new Map(results.map((one) => [targetOf(input, one.task)[1], one]));
  if (resultOf.size !== subtasks.length || results.length !== subtasks.length)
    throw new ExplorerError(`The export needs one result for each of its ${subtasks.length} tasks.`);
  await verifyInput(result, progress);
  const effects = await sumUp(
    input,
    subtasks.map((subtask) => resultOf.get(subtask)!),
  );
  refuseLosses(targetJob, effects);
  const written = new Map(
    Array.from(resultOf, ([subtask, { task, written: one }]) => [
      subtask,
      { ...one, keepsLayout: task.whyNative !== undefined },
    ]),
  );
  return {
    ...(await finishSavepoint(result, written, metadataVersion(savepoint, targetJob), sink, progress)),
    effects,
  };
}
