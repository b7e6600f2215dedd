import { ExplorerError, InputError } from '../io/errors.ts';
import type { Job } from '../io/progress.ts';
import { sizeOf } from '../io/sum.ts';
import { pickEntries } from '../savepoint/batch-builder.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { type EntryBatch, type EntryQuery, entryCount, type Position, type Problem } from '../savepoint/part.ts';
import type { Savepoint, StatePiece } from '../savepoint/savepoint.ts';
import type { SelectedState } from '../savepoint/select.ts';
import { mapBatches, packEntries, spanOf, unpackEntries } from '../savepoint/shared-work.ts';
import type { LocatedEntry, RowSelection } from './filter/selection.ts';
import { lenient } from './filter/narrow.ts';
import { type Passed, sieveOf } from './filter/filter-batches.ts';

export interface RowCount {
  readonly rows: number;
  /** Those of the rows that stand for an unknown number of entries, which cannot be told apart. */
  readonly unsplit: number;
  readonly complete: boolean;
  /** Damage ends the rows of one subtask; those before it are kept. */
  readonly problems: readonly Problem[];
}

/** Rows that lie close together, and where to start reading them. */
interface Run {
  readonly firstRow: number;
  readonly piece: StatePiece;
  readonly position: Position;
  rows: number;
}

// A run ends at the first batch past either bound, so that any page is reached by a short read.
const RUN_ROWS = 1024;
const RUN_BYTES = 256 * 1024;
// Matches may lie far apart. The first are kept, so that they show while the search goes on.
const KEPT = { rows: 256, bytesEach: 16 * 1024 };

/** Numbers a state's entries in one pass, and keeps a sparse index by which any range of them is read again. */
export class Pager {
  private readonly pieces: readonly StatePiece[];
  private readonly codecs = new Map<StatePiece, EntryCodec>();
  private readonly runs: Run[] = [];
  private readonly kept: LocatedEntry[] = [];
  private readonly problems: Problem[] = [];
  private readonly scanning = this.scan();
  private failure: Error | undefined;
  private rows = 0;
  private unsplit = 0;
  private passed = 0;
  private hasUndecided = false;
  private complete = false;

  constructor(
    private readonly savepoint: Savepoint,
    readonly selected: SelectedState,
    private readonly selection: RowSelection = {},
  ) {
    this.pieces = selected.state.pieces.filter(({ subtask }) => (selection.subtask ?? subtask) === subtask);
  }

  get counted(): RowCount {
    return { rows: this.rows, unsplit: this.unsplit, complete: this.complete, problems: [...this.problems] };
  }

  /** Counts until at least `wanted` rows are known. After a cancel, the next call goes on from there. */
  async count(job: Job, wanted = Number.POSITIVE_INFINITY): Promise<RowCount> {
    job.begin(this.selection.test ? 'Filtering' : 'Counting entries', sizeOf(this.pieces.map(({ part }) => part)));
    for (let reported = 0; !this.complete && this.rows < wanted; ) {
      await this.scanning.next();
      if (this.failure) throw this.failure;
      const { passed } = this;
      await job.advance(passed - reported);
      reported = passed;
    }
    return this.counted;
  }

  /** The rows from `start` up to `end`, or fewer where the state ends. */
  async read(job: Job, start: number, end: number): Promise<LocatedEntry[]> {
    await this.count(job, end);
    if (Math.min(end, this.rows) <= this.kept.length) return this.kept.slice(start, end);
    const entries: LocatedEntry[] = [];
    for (const run of this.runs.filter(({ firstRow, rows }) => firstRow < end && firstRow + rows > start)) {
      const last = Math.min(end, run.firstRow + run.rows);
      let row = run.firstRow;
      const sieve = this.sieve(run.piece);
      for await (const batch of run.piece.part.read(this.query(run.piece, run.position))) {
        const { indexes } = await sieve(batch);
        for (const index of indexes.slice(Math.max(0, start - row), last - row)) {
          entries.push({ piece: run.piece, codec: this.codec(run.piece), batch, index });
        }
        row += indexes.length;
        if (row >= last) break;
        await job.advance(0);
      }
    }
    return entries;
  }

  async at(job: Job, row: number): Promise<LocatedEntry> {
    const [entry] = await this.read(job, row, row + 1);
    if (!entry) throw new InputError(`There is no entry ${row + 1}.`);
    return entry;
  }

  private codec(piece: StatePiece): EntryCodec {
    if (!this.codecs.has(piece))
      this.codecs.set(piece, new EntryCodec(this.selected.state.kind, piece.schema, this.savepoint.knowledge));
    return this.codecs.get(piece)!;
  }

  private query({ index }: StatePiece, from?: Position): EntryQuery {
    const { keyGroups, keyPrefix } = this.selection;
    return { states: new Set([index]), keyGroups, keyPrefix, from };
  }

  private sieve(piece: StatePiece): (batch: EntryBatch) => Promise<Passed> {
    const undecided = (why: string): void => {
      if (this.hasUndecided) return;
      this.hasUndecided = true;
      const { operator, state } = this.selected;
      this.problems.push({ message: `Not all was searched: ${why}`, operator: operator.id, states: [state.name] });
    };
    return sieveOf(piece, lenient(this.selection.test ?? (() => true), undecided), this.savepoint.knowledge);
  }

  private async *countEach(piece: StatePiece): AsyncGenerator<readonly [batch: EntryBatch, rows: number]> {
    const { test, task } = this.selection;
    if (!test) {
      for await (const batch of piece.part.read(this.query(piece))) yield [batch, entryCount(batch)];
      return;
    }
    const sieve = this.sieve(piece);
    const adopt = (passed: Passed, batch: EntryBatch): Passed & { batch: EntryBatch } => ({ ...passed, batch });
    const here = async (batch: EntryBatch): Promise<ReturnType<typeof adopt>> => adopt(await sieve(batch), batch);
    const work = { task: () => task, here, adopt };
    for await (const { batch, indexes } of mapBatches(this.savepoint, piece.part, this.query(piece), work)) {
      // An element of operator state goes by its place in its batch.
      if (piece.part.key && this.kept.length === this.rows) this.keep(piece, batch, indexes);
      yield [batch, indexes.length];
    }
  }

  /** Copies, since a batch holds a whole window of its file. */
  private keep(piece: StatePiece, whole: EntryBatch, indexes: Int32Array): void {
    for (const index of indexes.subarray(0, KEPT.rows - this.kept.length)) {
      const one = pickEntries(whole, [index]);
      const span = spanOf(one);
      if (span[1] - span[0] > KEPT.bytesEach) return;
      const batch = { ...one, ...unpackEntries(packEntries(one, span)) };
      this.kept.push({ piece, codec: this.codec(piece), batch, index: 0 });
    }
  }

  /** Stops after each batch. All bookkeeping is in here, so callers that overlap cannot count a batch twice. */
  private async *scan(): AsyncGenerator<void> {
    for (const piece of this.pieces) {
      let run: Run | undefined;
      let runStart = 0;
      try {
        for await (const [batch, rows] of this.countEach(piece)) {
          if (rows > 0) {
            if (!run || run.rows >= RUN_ROWS || this.passed - runStart >= RUN_BYTES) {
              run = { firstRow: this.rows, piece, position: batch.position, rows: 0 };
              runStart = this.passed;
              this.runs.push(run);
            }
            run.rows += rows;
            this.rows += rows;
            if (batch.unsplit !== undefined) this.unsplit += rows;
          }
          this.passed += batch.progress;
          yield;
        }
      } catch (error) {
        if (!(error instanceof ExplorerError)) {
          this.failure = error as Error;
          return;
        }
        const { operator, state } = this.selected;
        this.problems.push({
          message: error.message,
          operator: operator.id,
          subtask: piece.subtask,
          states: [state.name],
        });
      }
    }
    this.complete = true;
  }
}
