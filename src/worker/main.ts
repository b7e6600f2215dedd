import { expose } from 'comlink';
import { type CallName, calls } from './calls.ts';
import { type Failure, toFailure } from './failure.ts';
import { type JobUpdate, RunningJob } from './jobs.ts';
import { sweepScratch } from './scratch.ts';

type Listener = (id: number, update: JobUpdate) => void;

const running = new Map<number, RunningJob>();
let listener: Listener | undefined;

const endpoint = {
  listen(next: Listener): void {
    listener = next;
  },

  /** Holds a lock for as long as this worker lives. A worker that ends raises no event, but it does free its locks. */
  holdLock(name: string): Promise<void> {
    return new Promise((held) => void navigator.locks.request(name, () => new Promise(() => held())));
  },

  async call(id: number, name: CallName, args: readonly unknown[]): Promise<{ value: unknown } | { failure: Failure }> {
    const job = new RunningJob((update) => listener?.(id, update));
    running.set(id, job);
    try {
      return { value: await (calls[name] as (...args: unknown[]) => unknown)(job, ...args) };
    } catch (error) {
      return { failure: toFailure(error) };
    } finally {
      running.delete(id);
    }
  },

  cancel(id: number): void {
    const job = running.get(id);
    if (job) job.cancelled = true;
  },
};

export type Endpoint = typeof endpoint;

expose(endpoint);

// Without storage there is nothing to sweep, and whatever needs it says so.
sweepScratch().catch(() => {});
