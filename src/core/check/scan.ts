import { StateStats } from '../families/evolution/evidence.ts';
import type { Evolution } from '../families/evolution/family.ts';
import type { Progress } from '../io/progress.ts';
import type { TargetJob } from '../job/model.ts';
import { storedIndex } from '../job/stored-index.ts';
import { excerpt, type ValueObject } from '../model/value.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../savepoint/part.ts';
import type { Savepoint, SubtaskStateView } from '../savepoint/savepoint.ts';
import { mapViews, type ScannedView, type ScanOptions } from '../savepoint/scan.ts';
import { judge } from './check.ts';
import { dataCheckVisitor, type EntryVisitor, statsVisitor } from './entry-visitors.ts';
import { hasCodedKey, hashKeys } from './key-hashes.ts';
import type { Question, ScanCache } from './scan-cache.ts';

interface Task {
  readonly visit: EntryVisitor;
  readonly noteDamage?: (message: string) => void;
  /** Only a finished scan adds to the cache, so a cancelled one leaves nothing half known. */
  readonly finish: () => void;
}

function taskOf(
  { view, dataCheck }: Question,
  { decoding }: Savepoint,
  scans: ScanCache,
  evolutions: readonly Evolution[],
): Task {
  if (dataCheck) {
    // The scan for the stats reads the same bytes, and reports their damage.
    const [visit, found] = dataCheckVisitor(dataCheck, view, decoding);
    return { visit, finish: () => scans.setAnswer(view, dataCheck, found) };
  }
  const stats = new StateStats();
  const noteDamage = (message: string): void => void (stats.damage ??= message);
  return {
    visit: statsVisitor(stats, view, decoding, evolutions),
    noteDamage,
    finish: () => scans.stateStats.set(view, stats),
  };
}

interface Reading extends Omit<ScannedView, 'codec'> {
  readonly tasks: Task[];
  /** Entries of operator state have no key, so they go by their place. */
  seen: number;
}

function visitBatch(reading: Reading, codec: EntryCodec, batch: EntryBatch): void {
  const { subtask } = reading.view;
  let index = 0;
  const name = (): string => {
    const parts = codec.key(batch, index) as ValueObject;
    if (Object.keys(parts).length === 0) return excerpt({ subtask, element: reading.seen });
    return excerpt(Object.keys(parts).join() === 'key' ? parts.key : parts);
  };
  for (; index < entryCount(batch); index++, reading.seen++)
    for (const { visit } of reading.tasks) visit(batch, index, name, subtask);
}

async function answer(
  questions: readonly Question[],
  savepoint: Savepoint,
  scans: ScanCache,
  progress: Progress,
): Promise<void> {
  const index = storedIndex(savepoint);
  const operators = new Map(savepoint.operators.flatMap((one) => one.states.map((state) => [state, one] as const)));
  const readings = new Map<SubtaskStateView, Reading>();
  const evolutions = await savepoint.registry.evolutions();
  const tasks = questions.map((question) => taskOf(question, savepoint, scans, evolutions));
  questions.forEach(({ state, view: group }, at) => {
    for (const view of state.views.filter((one) => index.schemaGroupOf(state, one) === group)) {
      if (!readings.has(view)) readings.set(view, { operator: operators.get(state)!, state, view, tasks: [], seen: 0 });
      readings.get(view)!.tasks.push(tasks[at]!);
    }
  });
  const onProblem: ScanOptions['onProblem'] = ({ message }, damaged) => {
    for (const { noteDamage } of damaged.flatMap((view) => readings.get(view)!.tasks)) noteDamage?.(message);
  };
  const options = { progress, label: 'Checking the entries', onProblem };
  const run = ({ view, codec }: ScannedView, batch: EntryBatch): void => visitBatch(readings.get(view)!, codec, batch);
  // The visitors keep what they find, so the scan yields nothing and ends with its first step.
  await mapViews(savepoint, [...readings.values()], options, { run }).next();
  for (const { finish } of tasks) finish();
}

/** Reads the entries that the check of this job depends on, and adds what it finds to `scans`. */
export async function scanForCheck(
  savepoint: Savepoint,
  targetJob: TargetJob,
  scans: ScanCache,
  progress: Progress,
): Promise<void> {
  if (savepoint.description) return;
  if (!scans.isSound) await gatherStats(savepoint, scans, progress);
  const hashes = scans.keyHashes(targetJob.classes);
  for (const operator of savepoint.operators.filter((one) => !hashes.has(one.id) && hasCodedKey(one, targetJob)))
    hashes.set(operator.id, await hashKeys(savepoint, operator, targetJob, progress));
  for (;;) {
    const { questions } = await judge(savepoint, targetJob, { scans, progress });
    if (questions.length === 0) return;
    await answer(questions, savepoint, scans, progress);
  }
}

/** Reads every entry once for all that no edit changes: damage, subclasses, and the nulls of `scans.holdsNull`. */
export async function gatherStats(savepoint: Savepoint, scans: ScanCache, progress: Progress): Promise<void> {
  const index = storedIndex(savepoint);
  const questions = savepoint.operators
    .flatMap(({ states }) => states)
    .flatMap((state) => index.schemaGroups(state).map((view) => ({ state, view })))
    .filter(({ view }) => !scans.stateStats.has(view));
  await answer(questions, savepoint, scans, progress);
}
