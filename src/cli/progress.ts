import { setImmediate } from 'node:timers/promises';
import { CancelledError } from '../core/bytes/errors.ts';
import type { Job } from '../core/bytes/job.ts';
import { printable } from '../core/bytes/text.ts';

const TICK_MS = 100;

/** A job that shows its progress if standard error is a terminal, and stops once `signal` is aborted. */
export function terminalJob(signal?: AbortSignal): Job {
  let phase = { label: '', total: 0, done: 0 };
  let lastTick = performance.now();
  if (process.stderr.isTTY) process.once('exit', () => process.stderr.write('\r\x1b[K'));
  return {
    begin(label, total) {
      phase = { label, total, done: 0 };
    },
    async advance(units) {
      phase.done += units;
      if (performance.now() - lastTick < TICK_MS) return;
      lastTick = performance.now();
      const percent = Math.min(100, Math.floor((100 * phase.done) / Math.max(1, phase.total)));
      if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${printable(phase.label)} ${percent}%\r`);
      await setImmediate();
      if (signal?.aborted) throw new CancelledError();
    },
  };
}
