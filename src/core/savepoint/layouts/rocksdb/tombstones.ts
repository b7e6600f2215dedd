import { compareBytes } from '../../../io/reader.ts';
import { compareKeys, type InternalKey } from './coding.ts';
import type { LiveFile } from './manifest.ts';

/** Deletes the older entries from `start` up to, but without, `end`. */
export interface RangeTombstone {
  readonly start: Uint8Array;
  readonly end: Uint8Array;
  readonly sequence: number;
  /** Compaction may copy a tombstone whole into several files. Each copy counts only within its file's bounds. */
  readonly file: Pick<LiveFile, 'smallest' | 'largest'>;
}

/** Entries sort by key, then newest first. */
function compareWith(key: Uint8Array, length: number, sequence: number, bound: InternalKey): number {
  return compareKeys(key, length, bound.key, bound.key.length) || bound.sequence - sequence;
}

/** Tells which entries are deleted by a range. It must be asked in the order of the keys. */
export class TombstoneSweep {
  /** The next to start is last. */
  private readonly ahead: RangeTombstone[];
  private active: RangeTombstone[] = [];

  constructor(tombstones: readonly RangeTombstone[]) {
    this.ahead = tombstones.toSorted((left, right) => compareBytes(right.start, left.start));
  }

  covers(key: Uint8Array, length: number, sequence: number): boolean {
    const { ahead } = this;
    while (ahead.length > 0) {
      const { start } = ahead[ahead.length - 1]!;
      if (compareKeys(key, length, start, start.length) < 0) break;
      this.active.push(ahead.pop()!);
    }
    for (let index = this.active.length - 1; index >= 0; index--) {
      const { end, file, sequence: deletedAt } = this.active[index]!;
      if (compareKeys(key, length, end, end.length) >= 0) this.active.splice(index, 1);
      else if (
        sequence < deletedAt &&
        compareWith(key, length, sequence, file.smallest) >= 0 &&
        compareWith(key, length, sequence, file.largest) <= 0
      )
        return true;
    }
    return false;
  }
}
