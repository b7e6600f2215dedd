/** How long work reports progress and is cancelled. The worker and the command line each implement it. */
export interface Progress {
  /** Starts a phase of `total` units, usually bytes. */
  begin(label: string, total: number): void;
  /** Counts units as done, lets other tasks in when it is time, and throws `CancelledError` once cancelled. */
  advance(units: number): Promise<void>;
}

/** For work whose result is shown while it fills. */
export interface LiveProgress<Partial = never> extends Progress {
  /** Offers the result so far. `make` is called only when an update is due, so this is cheap to call often. */
  publish(make: () => Partial): void;
}

export const unwatched: Progress = { begin: () => {}, advance: () => Promise.resolve() };

/** Waits for a real task, since messages such as a cancel cannot get in between microtasks. Timers would be clamped. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** Gives a function to await often. It lets other tasks in each time that `sliceMs` have passed. */
export function timeSlicer(sliceMs = 20): () => Promise<void> {
  let sliceStart = performance.now();
  return async () => {
    if (performance.now() - sliceStart < sliceMs) return;
    await nextTask();
    sliceStart = performance.now();
  };
}
