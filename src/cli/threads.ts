import { MessageChannel, Worker } from 'node:worker_threads';
import type { Endpoint } from 'comlink';
import type { Thread } from '../core/api/pool/pool.ts';

const running = new Set<Worker>();

export function startThread(): Thread {
  // Unlike a worker, a port has the web's interface in Node too.
  const { port1, port2 } = new MessageChannel();
  const worker = new Worker(new URL('thread.js', import.meta.url), { workerData: port2, transferList: [port2] });
  running.add(worker);
  return {
    endpoint: port1 as unknown as Endpoint,
    died: new Promise((resolve) => worker.on('error', resolve).on('exit', resolve)),
    stop: () => void worker.terminate(),
  };
}

/** They would keep the process alive. */
export function stopThreads(): void {
  for (const worker of running) void worker.terminate();
}
