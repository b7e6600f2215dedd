import { ExplorerError } from '../io/errors.ts';
import type { Progress } from '../io/progress.ts';
import { sizeOf } from '../io/sum.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { DamagedStatesError } from '../savepoint/layouts/damaged-states.ts';
import { entryCount, type StateReader } from '../savepoint/part.ts';
import type { Savepoint, SubtaskStateView } from '../savepoint/savepoint.ts';
import { excerpt, type ValueObject } from '../model/value.ts';
import { storedIndex } from '../job/stored-index.ts';
import type { TargetJob } from '../job/model.ts';
import { judge } from './check.ts';
import { type ScanCache, type Question, StateStats } from './scan-cache.ts';
import { type EntryVisitor, dataCheckVisitor, statsVisitor } from './entry-visitors.ts';

interface Task {
  readonly inspect: EntryVisitor;
  readonly noteDamage: (message: string) => void;
  /** Only a finished scan adds to the facts, so a cancelled one leaves nothing half known. */
  readonly finish: () => void;
}

function taskOf({ view, dataCheck }: Question, { decoding }: Savepoint, scans: ScanCache): Task {
  if (dataCheck) {
    const [inspect, found] = dataCheckVisitor(dataCheck, view, decoding);
    // The survey reads the same bytes, and reports their damage.
    return { inspect, noteDamage: () => {}, finish: () => scans.setAnswer(view, dataCheck, found) };
  }
  const stats = new StateStats();
  const noteDamage = (message: string): void => void (stats.damage ??= message);
  return { inspect: statsVisitor(stats, view, decoding), noteDamage, finish: () => scans.stateStats.set(view, stats) };
}

interface Reading {
  readonly view: SubtaskStateView;
  readonly tasks: Task[];
  /** Entries of operator state have no key, so they go by their place. */
  seen: number;
}

async function scanPart(
  reader: StateReader,
  readings: ReadonlyMap<number, Reading>,
  { decoding }: Savepoint,
  progress: Progress,
): Promise<void> {
  try {
    for await (const batch of reader.read({ states: new Set(readings.keys()) })) {
      const reading = readings.get(batch.state);
      let index = 0;
      const name = (): string => {
        const { info, schema } = reading!.view;
        const parts = new EntryCodec(info.kind, schema, decoding).key(batch, index) as ValueObject;
        if (Object.keys(parts).length === 0) return excerpt({ subtask: reading!.view.subtask, element: reading!.seen });
        return excerpt(Object.keys(parts).join() === 'key' ? parts.key : parts);
      };
      for (; index < entryCount(batch); index++, reading!.seen++)
        for (const { inspect } of reading!.tasks) inspect(batch, index, name, reading!.view.subtask);
      await progress.advance(batch.progress);
    }
  } catch (error) {
    if (!(error instanceof ExplorerError)) throw error;
    const isHit = ({ view }: Reading): boolean =>
      !(error instanceof DamagedStatesError) || error.states.includes(view.info.name);
    for (const { tasks } of [...readings.values()].filter(isHit))
      for (const { noteDamage } of tasks) noteDamage(error.message);
  }
}

async function answer(
  questions: readonly Question[],
  savepoint: Savepoint,
  scans: ScanCache,
  progress: Progress,
): Promise<void> {
  const index = storedIndex(savepoint);
  const parts = new Map<StateReader, Map<number, Reading>>();
  const tasks = questions.map((question) => taskOf(question, savepoint, scans));
  questions.forEach(({ state, view: group }, at) => {
    for (const view of state.views.filter((one) => index.variantOf(state, one) === group)) {
      const readings = parts.get(view.reader) ?? new Map<number, Reading>();
      const reading = readings.get(view.index) ?? { view, tasks: [], seen: 0 };
      reading.tasks.push(tasks[at]!);
      parts.set(view.reader, readings.set(view.index, reading));
    }
  });
  progress.begin('Checking the entries', sizeOf(parts.keys()));
  for (const [reader, readings] of parts) await scanPart(reader, readings, savepoint, progress);
  for (const { finish } of tasks) finish();
}

/** Reads the entries that the check of this job depends on, and adds what it finds to `facts`. */
export async function scanForCheck(
  savepoint: Savepoint,
  targetJob: TargetJob,
  scans: ScanCache,
  progress: Progress,
): Promise<void> {
  if (!scans.isSound) await gatherStats(savepoint, scans, progress);
  for (;;) {
    const { questions } = await judge(savepoint, targetJob, { scans, progress });
    if (questions.length === 0) return;
    await answer(questions, savepoint, scans, progress);
  }
}

/** Reads every entry once for all that no edit changes: damage, subclasses, and the nulls of `facts.holdsNull`. */
export async function gatherStats(savepoint: Savepoint, scans: ScanCache, progress: Progress): Promise<void> {
  const index = storedIndex(savepoint);
  const questions = savepoint.operators
    .flatMap(({ states }) => states)
    .flatMap((state) => index.schemaGroups(state).map((view) => ({ state, view })))
    .filter(({ view }) => !scans.stateStats.has(view));
  await answer(questions, savepoint, scans, progress);
}
