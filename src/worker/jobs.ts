import { CancelledError } from '../core/io/errors.ts';
import { type Progress, timeSlicer } from '../core/io/progress.ts';

export interface ProgressUpdate {
  readonly label: string;
  readonly done: number;
  readonly total: number;
}

export interface JobUpdate<Partial = unknown> {
  readonly progress: ProgressUpdate;
  readonly partial: Partial | undefined;
}

/** Every call runs as a job. `Partial` is what it can show before it ends. */
export interface WorkerProgress<Partial = never> extends Progress {
  /** Offers the result so far. `make` is called only when an update is due, so this is cheap to call often. */
  publish(make: () => Partial): void;
}

// Short, because a call that waits behind a scan needs several turns.
const SLICE_MS = 8;
const UPDATE_MS = 200;

export class RunningJob implements WorkerProgress<unknown> {
  private phase = { label: '', done: 0, total: 0 };
  private makePartial: (() => unknown) | undefined;
  private readonly letOthersIn = timeSlicer(SLICE_MS);
  private lastUpdate = performance.now();
  cancelled = false;

  constructor(private readonly send: (update: JobUpdate) => void) {}

  begin(label: string, total: number): void {
    this.phase = { label, total, done: 0 };
  }

  publish(make: () => unknown): void {
    // The first rows should not wait for the first update.
    if (!this.makePartial) this.lastUpdate = Number.NEGATIVE_INFINITY;
    this.makePartial = make;
  }

  async advance(units: number): Promise<void> {
    this.phase.done += units;
    const now = performance.now();
    if (now - this.lastUpdate >= UPDATE_MS) {
      this.lastUpdate = now;
      this.send({ progress: this.phase, partial: this.makePartial?.() });
    }
    await this.letOthersIn();
    if (this.cancelled) throw new CancelledError();
  }
}
