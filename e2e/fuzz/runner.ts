import { Worker } from 'node:worker_threads';
import { bundle } from '../support/bundle.ts';

const MEGABYTE = 1024 * 1024;

// What one case may use. Time is processor time, so that a busy machine fails nothing.
const CAPS = { heapMb: 512, stackMb: 1, bufferBytes: 128 * MEGABYTE, residentBytes: 2048 * MEGABYTE, seconds: 10 };
const WATCH_MS = 200;

export interface Assignment {
  readonly seed: number;
  readonly from: number;
  readonly to: number;
  /** A pattern of the targets' names. */
  readonly only: string;
  readonly bufferBytes: number;
}

export type Message = { starts: number; target: string } | { accepted: boolean } | { fault: string };

export interface Fault {
  readonly index: number;
  readonly target: string;
  readonly fault: string;
}

const secondsUsed = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

/** Runs the cases in a worker, and after a case that kills it or has to be stopped, goes on in a new one. */
export async function fuzz(
  { seed, from = 0, cases, only = '' }: { seed: number; from?: number; cases: number; only?: string },
  onFault: (fault: Fault) => void,
) {
  const script = await bundle('fuzz/worker.ts');
  const counts: Record<string, { results: number; refusals: number; faults: number; seconds: number }> = {};
  for (let next = from; next < from + cases; ) {
    const workerData: Assignment = { seed, from: next, to: from + cases, only, bufferBytes: CAPS.bufferBytes };
    const resourceLimits = { maxOldGenerationSizeMb: CAPS.heapMb, stackSizeMb: CAPS.stackMb };
    const worker = new Worker(script, { workerData, resourceLimits, execArgv: [] });
    let running: { index: number; target: string; since: number } | undefined;
    let death: string | undefined;
    const end = (outcome: 'results' | 'refusals' | { fault: string }) => {
      const { index, target, since } = running!;
      const count = (counts[target] ??= { results: 0, refusals: 0, faults: 0, seconds: 0 });
      count[typeof outcome === 'string' ? outcome : 'faults']++;
      count.seconds += secondsUsed() - since;
      if (typeof outcome !== 'string') onFault({ index, target, ...outcome });
      [running, next] = [undefined, index + 1];
    };
    worker.on('message', (message: Message) => {
      if ('starts' in message) running = { index: message.starts, target: message.target, since: secondsUsed() };
      else end('fault' in message ? message : message.accepted ? 'results' : 'refusals');
    });
    worker.on('error', (error) => (death = error.stack));
    const watchdog = setInterval(() => {
      if (running && secondsUsed() - running.since > CAPS.seconds) death = 'It ran past the cap on time';
      if (process.memoryUsage.rss() > CAPS.residentBytes) death = 'It grew past the cap on memory';
      if (death) void worker.terminate();
    }, WATCH_MS);
    await new Promise((resolve) => worker.once('exit', resolve));
    clearInterval(watchdog);
    if (running) end({ fault: death ?? 'It waits for something that never comes' });
    else if (death) throw new Error(`The fuzzer failed outside a case: ${death}`);
  }
  return counts;
}
