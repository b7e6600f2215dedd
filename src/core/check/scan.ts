import { ExplorerError } from '../io/errors.ts';
import type { Job } from '../io/progress.ts';
import { settle } from '../io/pending.ts';
import { sizeOf } from '../io/sum.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { DamagedStatesError } from '../savepoint/layouts/damaged-states.ts';
import { entryCount, type StatePart } from '../savepoint/part.ts';
import type { Savepoint, StatePiece } from '../savepoint/savepoint.ts';
import { excerpt, type ValueObject } from '../model/value.ts';
import { storedIndex } from '../job/stored-index.ts';
import type { NewJob } from '../job/model.ts';
import { judge } from './check.ts';
import { type DataFacts, type Question, Survey } from './scan-cache.ts';
import { type Inspector, prober, surveyor } from './entry-visitors.ts';

interface Task {
  readonly inspect: Inspector;
  readonly noteDamage: (message: string) => void;
  /** Only a finished scan adds to the facts, so a cancelled one leaves nothing half known. */
  readonly finish: () => void;
}

function taskOf({ piece, probe }: Question, { knowledge }: Savepoint, facts: DataFacts): Task {
  if (probe) {
    const [inspect, found] = prober(probe, piece, knowledge);
    // The survey reads the same bytes, and reports their damage.
    return { inspect, noteDamage: () => {}, finish: () => facts.setAnswer(piece, probe, found) };
  }
  const survey = new Survey();
  const noteDamage = (message: string): void => void (survey.damage ??= message);
  return { inspect: surveyor(survey, piece, knowledge), noteDamage, finish: () => facts.surveys.set(piece, survey) };
}

interface Reading {
  readonly piece: StatePiece;
  readonly tasks: Task[];
  /** Entries of operator state have no key, so they go by their place. */
  seen: number;
}

async function scanPart(
  part: StatePart,
  readings: ReadonlyMap<number, Reading>,
  { knowledge }: Savepoint,
  job: Job,
): Promise<void> {
  try {
    for await (const batch of part.read({ states: new Set(readings.keys()) })) {
      const reading = readings.get(batch.state);
      let index = 0;
      const name = (): string => {
        const { info, schema } = reading!.piece;
        const parts = new EntryCodec(info.kind, schema, knowledge).key(batch, index) as ValueObject;
        if (Object.keys(parts).length === 0)
          return excerpt({ subtask: reading!.piece.subtask, element: reading!.seen });
        return excerpt(Object.keys(parts).join() === 'key' ? parts.key : parts);
      };
      await settle(() => {
        for (; index < entryCount(batch); index++, reading!.seen++)
          for (const { inspect } of reading!.tasks) inspect(batch, index, name, reading!.piece.subtask);
      });
      await job.advance(batch.progress);
    }
  } catch (error) {
    if (!(error instanceof ExplorerError)) throw error;
    const isHit = ({ piece }: Reading): boolean =>
      !(error instanceof DamagedStatesError) || error.states.includes(piece.info.name);
    for (const { tasks } of [...readings.values()].filter(isHit))
      for (const { noteDamage } of tasks) noteDamage(error.message);
  }
}

async function answer(questions: readonly Question[], savepoint: Savepoint, facts: DataFacts, job: Job): Promise<void> {
  const index = storedIndex(savepoint);
  const parts = new Map<StatePart, Map<number, Reading>>();
  const tasks = await settle(() => questions.map((question) => taskOf(question, savepoint, facts)));
  questions.forEach(({ state, piece: variant }, at) => {
    for (const piece of state.pieces.filter((one) => index.variantOf(state, one) === variant)) {
      const readings = parts.get(piece.part) ?? new Map<number, Reading>();
      const reading = readings.get(piece.index) ?? { piece, tasks: [], seen: 0 };
      reading.tasks.push(tasks[at]!);
      parts.set(piece.part, readings.set(piece.index, reading));
    }
  });
  job.begin('Checking the entries', sizeOf(parts.keys()));
  for (const [part, readings] of parts) await scanPart(part, readings, savepoint, job);
  for (const { finish } of tasks) finish();
}

/** Reads the entries that the check of this job depends on, and adds what it finds to `facts`. */
export async function scanForCheck(savepoint: Savepoint, newJob: NewJob, facts: DataFacts, job: Job): Promise<void> {
  if (!facts.isSound) await surveyEntries(savepoint, facts, job);
  for (;;) {
    const { questions } = await judge(savepoint, newJob, { facts, job });
    if (questions.length === 0) return;
    await answer(questions, savepoint, facts, job);
  }
}

/** Reads every entry once for all that no edit changes: damage, subclasses, and the nulls of `facts.holdsNull`. */
export async function surveyEntries(savepoint: Savepoint, facts: DataFacts, job: Job): Promise<void> {
  const index = storedIndex(savepoint);
  const questions = savepoint.operators
    .flatMap(({ states }) => states)
    .flatMap((state) => index.variants(state).map((piece) => ({ state, piece })))
    .filter(({ piece }) => !facts.surveys.has(piece));
  await answer(questions, savepoint, facts, job);
}
