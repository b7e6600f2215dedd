import { type Endpoint, proxy, type Remote, transfer, wrap } from 'comlink';
import type { ByteSource, FileSet } from '../../io/source.ts';
import type { OpenOptions } from '../open.ts';
import type { EntryBatch, StateReader } from '../../savepoint/part.ts';
import type { ReaderSlot, Savepoint } from '../../savepoint/savepoint.ts';
import { type Pool, packEntries, spanOf, type Task } from '../../savepoint/shared-work.ts';
import type { Helper, ReaderAddress, ReadRemote, RemoteFile, RemoteOpenOptions } from './helper.ts';

/** A thread that exposes a `Helper`. */
export interface Thread {
  readonly endpoint: Endpoint;
  /** Settles if it dies. */
  readonly died: Promise<unknown>;
  stop(): void;
}

export interface PoolOptions {
  /** Beside the calling one. */
  readonly threads: number;
  readonly start: () => Thread;
  readonly worthwhile?: typeof WORTHWHILE | undefined;
}

const WORTHWHILE = {
  /** Sending a batch and its result costs a few nanoseconds a byte, as much as a simple filter or conversion does. */
  nsPerByte: 12,
  /** How much work is timed at a time. A task that ends sooner would not wait for a thread to start. */
  trialMs: 300,
  /** Each thread holds all the headers. */
  mostMetadataBytes: 16 * 1024 * 1024,
  /** A smaller batch takes longer to send than to do, and a larger one is one entry, which would be held twice. */
  batchBytes: { least: 32 * 1024, most: 16 * 1024 * 1024 },
};

// Enough that a thread does not run dry while the calling one does a batch of its own.
const BATCHES_PER_THREAD = 3;
const BACKLOG_PER_THREAD = 4 * BATCHES_PER_THREAD;

/** One thread reads for all, and is the limit beyond this many. Each also costs memory. */
export const defaultThreads = (cores: number): number => Math.min(cores, 4);

/** The files that threads may ask for. */
class SharedFiles {
  private readonly sources: ByteSource[] = [];

  readonly read: ReadRemote = async (id, offset, length) => {
    const bytes = new Uint8Array(await this.sources[id]!.read(offset, length));
    return transfer(bytes, [bytes.buffer]);
  };

  share(files: FileSet): RemoteFile[] {
    return files.map((file) => {
      const { name, size, start = 0, origin } = file;
      return { id: this.sources.push(file) - 1, name, size, start, origin };
    });
  }
}

class Member {
  private readonly helper: Remote<Helper>;
  private readonly files = new SharedFiles();
  private readonly opened: Promise<void>;
  /** Null until the task is prepared, and for good if it cannot be. */
  private readonly taskIds = new WeakMap<Task, number | null>();
  private readonly waiting = new Set<(reply: unknown) => void>();
  private lastTaskId = 0;
  private isStopped = false;

  constructor(
    private readonly thread: Thread,
    opening: (files: SharedFiles) => RemoteOpenOptions,
  ) {
    this.helper = wrap<Helper>(thread.endpoint);
    this.opened = this.helper.open(opening(this.files), proxy(this.files.read));
    this.opened.catch(() => this.stop());
    void thread.died.then(() => this.stop());
  }

  get load(): number {
    return this.waiting.size;
  }

  /** The first time that it is asked, it starts to prepare. */
  isReadyFor(task: Task): boolean {
    if (!this.taskIds.has(task)) {
      const [id, { files, ...plain }] = [++this.lastTaskId, task];
      this.taskIds.set(task, null);
      this.opened
        .then(() => this.helper.prepare(id, plain, files && this.files.share(files)))
        .then(
          () => this.taskIds.set(task, id),
          () => {},
        );
    }
    return !this.isStopped && this.taskIds.get(task) !== null && this.load < BATCHES_PER_THREAD;
  }

  run(task: Task, address: ReaderAddress, batch: EntryBatch, span: readonly [number, number]): Promise<unknown> {
    const { state, keyGroup, unsplit, needsClass } = batch;
    const sent = { ...packEntries(batch, span), state, keyGroup, unsplit, needsClass };
    return new Promise((resolve) => {
      const end = (reply: unknown): void => {
        this.waiting.delete(end);
        resolve(reply);
      };
      this.waiting.add(end);
      this.helper
        .run(this.taskIds.get(task)!, address, transfer(sent, [sent.bytes.buffer, sent.bounds.buffer]))
        .then(end, () => end(undefined));
    });
  }

  stop(): void {
    this.isStopped = true;
    this.thread.stop();
    for (const end of this.waiting) end(undefined);
  }
}

/** How much work a task is, by the batches that were done here. */
class Pace {
  private ms = 0;
  private bytes = 0;
  isHeavy: boolean;

  constructor(private readonly worthwhile: typeof WORTHWHILE) {
    this.isHeavy = worthwhile.trialMs === 0;
  }

  add(bytes: number, ms: number): void {
    this.ms += ms;
    this.bytes += bytes;
    if (this.ms < this.worthwhile.trialMs) return;
    this.isHeavy ||= 1e6 * this.ms >= this.worthwhile.nsPerByte * this.bytes;
    this.ms = this.bytes = 0;
  }
}

function addressesOf({ operators }: Savepoint): Map<StateReader, ReaderAddress> {
  const addresses = new Map<StateReader, ReaderAddress>();
  operators.forEach(({ subtasks }, operator) =>
    subtasks.forEach(({ readers }, subtask) => {
      for (const [slot, reader] of Object.entries(readers))
        if (reader) addresses.set(reader, [operator, subtask, slot as ReaderSlot]);
    }),
  );
  return addresses;
}

/**
 * The savepoint that `openAsGiven` made of `files` and `opening`, with threads for its long scans. They start
 * when one needs them. Plugins are a person's code, and stay on one thread.
 */
export function withPool(opened: Savepoint, files: FileSet, opening: OpenOptions, options: PoolOptions): Savepoint {
  const { threads, start, worthwhile = WORTHWHILE } = options;
  const { metadata } = opened.files;
  if (threads < 1 || metadata.size > worthwhile.mostMetadataBytes || opening.plugins?.length) return opened;
  const addresses = addressesOf(opened);
  const paces = new WeakMap<Task, Pace>();
  const paceOf = (task: Task): Pace => paces.get(task) ?? paces.set(task, new Pace(worthwhile)).get(task)!;
  const remoteOpenOptions = (shared: SharedFiles): RemoteOpenOptions => ({
    files: shared.share(files),
    metadata: files.indexOf(metadata),
    oldClasses: opening.oldClasses && shared.share(opening.oldClasses),
    layouts: opening.layouts,
    problems: opened.problems.length,
  });
  let members: Member[] | undefined;
  const pool: Pool = {
    backlog: threads * BACKLOG_PER_THREAD,
    serves: (asking, reader) => asking === savepoint && addresses.has(reader),
    noteWork: (task, { bounds }, ms) => paceOf(task).add(Math.abs(bounds[bounds.length - 1]! - bounds[0]!), ms),
    offer(task, reader, batch) {
      if (!paceOf(task).isHeavy) return undefined;
      members ??= Array.from({ length: threads }, () => new Member(start(), remoteOpenOptions));
      const [idlest] = members.filter((one) => one.isReadyFor(task)).sort((left, right) => left.load - right.load);
      if (!idlest) return undefined;
      const span = spanOf(batch);
      const { least, most } = worthwhile.batchBytes;
      const bytes = span[1] - span[0];
      return bytes < least || bytes > most ? undefined : idlest.run(task, addresses.get(reader)!, batch, span);
    },
    get isAwake() {
      return members !== undefined;
    },
    rest() {
      for (const member of members ?? []) member.stop();
      members = undefined;
    },
  };
  const savepoint = { ...opened, pool };
  return savepoint;
}
