import { setImmediate } from 'node:timers/promises';
import { CancelledError } from '../core/io/errors.ts';
import type { Progress } from '../core/io/progress.ts';
import { printable } from '../core/io/text.ts';

const TICK_MS = 100;
export const INTERRUPTED = 130;

/** Those that end a process unless it listens, and that come from outside it. */
const ENDING_SIGNALS = [
  'SIGINT',
  'SIGTERM',
  'SIGHUP',
  'SIGQUIT',
  'SIGBREAK',
  'SIGUSR2',
  'SIGALRM',
  'SIGVTALRM',
  'SIGXCPU',
  'SIGPWR',
];

/** Aborted by the first signal, so that work stops in good order. A second does not wait: it cleans up and exits. */
export function interruption(cleanUp: () => void): AbortSignal {
  const interrupt = new AbortController();
  function onSignal(): void {
    if (!interrupt.signal.aborted) return interrupt.abort();
    cleanUp();
    process.exit(INTERRUPTED);
  }
  for (const signal of ENDING_SIGNALS) process.on(signal, onSignal);
  return interrupt.signal;
}

/** A job that shows its progress if standard error is a terminal, and stops once `signal` is aborted. */
export function terminalProgress(signal?: AbortSignal): Progress {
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
