/** Counts by time. Only spans that hold something are listed, so one timer at the end of time squeezes no others. */
export interface Timeline {
  /** In milliseconds. */
  readonly width: number;
  readonly spans: readonly { readonly start: number; readonly count: number }[];
}

const MOST_SPANS = 64;
// From a second to 10 s, 1, 5 and 15 min, 1 and 6 h, a day, and 1, 4 and 52 weeks. Each holds whole spans of the last.
const WIDENINGS = [10, 6, 5, 3, 4, 6, 4, 7, 4, 13];

export class TimelineMeter {
  private counts = new Map<number, number>();
  private width = 1000;
  private widenings = 0;

  add(millis: number): void {
    const span = Math.floor(millis / this.width);
    this.counts.set(span, (this.counts.get(span) ?? 0) + 1);
    while (this.counts.size > MOST_SPANS) this.widen(WIDENINGS[this.widenings++] ?? 10);
  }

  summary(): Timeline {
    const spans = Array.from(this.counts, ([span, count]) => ({ start: span * this.width, count }));
    return { width: this.width, spans: spans.sort((left, right) => left.start - right.start) };
  }

  private widen(factor: number): void {
    const counts = new Map<number, number>();
    for (const [narrow, count] of this.counts) {
      const span = Math.floor(narrow / factor);
      counts.set(span, (counts.get(span) ?? 0) + count);
    }
    this.counts = counts;
    this.width *= factor;
  }
}
