/** How long work reports progress and is cancelled. The worker and the command line each implement it. */
export interface Job {
  /** Starts a phase of `total` units, usually bytes. */
  begin(label: string, total: number): void;
  /** Counts units as done, lets other tasks in when it is time, and throws `CancelledError` once cancelled. */
  advance(units: number): Promise<void>;
}

export const unwatched: Job = { begin: () => {}, advance: () => Promise.resolve() };
