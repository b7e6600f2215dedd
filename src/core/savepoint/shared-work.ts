import { timeSlicer } from '../io/progress.ts';
import { ByteReader } from '../io/reader.ts';
import type { FileSet } from '../io/source.ts';
import type { EntryBatch, EntryQuery, StateReader } from './part.ts';
import type { Savepoint, SubtaskStateView } from './savepoint.ts';
import type { SelectedState } from './select.ts';

/** All that another thread needs, beside the savepoint, to do to a batch what this one would. */
export interface Task<Settings = unknown> {
  readonly kind: 'filter' | 'dump' | 'migrate';
  /** Plain data. */
  readonly settings: Settings;
  readonly files?: FileSet | undefined;
}

/** The other thread's side of a task. Its replies are plain data. */
export type TaskRunner<Settings, Reply> = (
  savepoint: Savepoint,
  task: Task<Settings>,
) => Promise<(selected: SelectedState, view: SubtaskStateView) => (batch: EntryBatch) => Reply | Promise<Reply>>;

/** Threads that have one savepoint open. */
export interface Pool {
  /** A view of that savepoint has the same pool, but its threads know nothing of the view. */
  serves(savepoint: Savepoint, reader: StateReader): boolean;
  /** Tells how long a batch took in the calling thread. */
  noteWork(task: Task, batch: EntryBatch, ms: number): void;
  /** Gives nothing if the task is too light to send, or no thread is free. The reply is undefined if the thread failed, for whatever reason. */
  offer(task: Task, reader: StateReader, batch: EntryBatch): Promise<unknown> | undefined;
  /** How many batches may wait behind the one that is due. */
  readonly backlog: number;
  readonly isAwake: boolean;
  /** Ends the threads. The next offer starts new ones. */
  rest(): void;
}

export interface BatchWork<Result, Reply> {
  /** Gives the same object each time, or nothing for a batch whose result depends on those before it. */
  task(batch: EntryBatch): Task | undefined;
  here(batch: EntryBatch): Promise<Result>;
  adopt(reply: Reply, batch: EntryBatch): Result;
}

/** The entries of a batch in memory of their own, which can move to another thread. */
export interface PackedEntries {
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
  readonly origin: ByteReader['origin'];
}

/** Where the entries start and end in the batch's window. */
export function spanOf({ bounds }: EntryBatch): readonly [start: number, end: number] {
  let [start, end] = [bounds[0] ?? 0, 0];
  for (let at = 0; at < bounds.length; at++) {
    if (bounds[at]! < start) start = bounds[at]!;
    if (bounds[at]! > end) end = bounds[at]!;
  }
  return [start, end];
}

export function packEntries(batch: EntryBatch, [start, end] = spanOf(batch)): PackedEntries {
  const bounds = new Int32Array(batch.bounds);
  for (let at = 0; at < bounds.length; at++) bounds[at]! -= start;
  return { bytes: new Uint8Array(batch.input.bytes.subarray(start, end)), bounds, origin: batch.input.placeAt(start) };
}

export function unpackEntries({ bytes, bounds, origin }: PackedEntries): Pick<EntryBatch, 'input' | 'bounds'> {
  return { input: new ByteReader(bytes, origin), bounds };
}

interface Started<Result> {
  isDone: boolean;
  finish(): Promise<Result>;
}

async function* startEach<Result, Reply>(
  pool: Pool,
  reader: StateReader,
  query: EntryQuery,
  work: BatchWork<Result, Reply>,
): AsyncGenerator<Started<Result>> {
  try {
    for await (const batch of reader.read(query)) {
      const task = batch.bounds.length > 0 ? work.task(batch) : undefined;
      const replied = task && pool.offer(task, reader, batch);
      if (replied) {
        // A batch that failed over there is done again here, so errors are those of one thread, and never cross.
        const finish = (): Promise<Result> =>
          replied.then((reply) => (reply === undefined ? work.here(batch) : work.adopt(reply as Reply, batch)));
        const started = { isDone: false, finish };
        void replied.then(() => (started.isDone = true));
        yield started;
      } else {
        const start = performance.now();
        const result = await work.here(batch);
        if (task) pool.noteWork(task, batch, performance.now() - start);
        yield { isDone: true, finish: async () => result };
      }
    }
  } catch (error) {
    // It is thrown in its turn, after the results before it.
    yield { isDone: true, finish: () => Promise.reject(error as Error) };
  }
}

// Replies and a starting thread's reads get in only between tasks.
const LISTEN_MS = 1;

/** The result for each batch of a stored part, in order. This thread reads them all, and does those that no other takes. */
export async function* mapBatches<Result, Reply>(
  savepoint: Savepoint,
  reader: StateReader,
  query: EntryQuery,
  work: BatchWork<Result, Reply>,
): AsyncGenerator<Result> {
  const { pool } = savepoint;
  // The search for one key is over before a thread has started.
  if (!pool?.serves(savepoint, reader) || query.keyPrefix) {
    for await (const batch of reader.read(query)) yield work.here(batch);
    return;
  }
  const queue: Started<Result>[] = [];
  const listen = timeSlicer(LISTEN_MS);
  for await (const started of startEach(pool, reader, query, work)) {
    queue.push(started);
    if (pool.isAwake) await listen();
    while (queue[0]?.isDone || queue.length > pool.backlog) yield queue.shift()!.finish();
  }
  for (const started of queue) yield started.finish();
}
