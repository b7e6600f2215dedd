import { ExplorerError, InputError } from '../bytes/errors.ts';
import type { Job } from '../bytes/job.ts';
import { settle } from '../bytes/pending.ts';
import type { Knowledge } from '../serializers/type-serializer.ts';
import { EntryCodec } from '../savepoint/entry-codec.ts';
import { type EntryBatch, type EntryQuery, entryCount, type Position, type Problem } from '../savepoint/part.ts';
import { readPiece, type StatePiece } from '../savepoint/savepoint.ts';
import type { SelectedState } from '../savepoint/select.ts';

/** One entry, still as bytes. */
export interface LocatedEntry {
  readonly piece: StatePiece;
  readonly codec: EntryCodec;
  readonly batch: EntryBatch;
  readonly index: number;
}

/** Which entries of a state are rows. Without any member, all. */
export interface RowSelection extends Pick<EntryQuery, 'keyGroups' | 'keyPrefix'> {
  readonly subtask?: number | undefined;
  /** Must answer the same each time it is asked. May throw `Pending`. */
  readonly test?: ((entry: LocatedEntry) => boolean) | undefined;
}

export interface RowCount {
  readonly rows: number;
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

/** Numbers a state's entries in one pass, and keeps a sparse index by which any range of them is read again. */
export class Pager {
  private readonly pieces: readonly StatePiece[];
  private readonly codecs = new Map<StatePiece, EntryCodec>();
  private readonly runs: Run[] = [];
  private readonly problems: Problem[] = [];
  private readonly scanning = this.scan();
  private failure: Error | undefined;
  private rows = 0;
  private passed = 0;
  private complete = false;

  constructor(
    readonly selected: SelectedState,
    readonly knowledge: Knowledge,
    private readonly selection: RowSelection = {},
  ) {
    this.pieces = selected.state.pieces.filter(({ subtask }) => (selection.subtask ?? subtask) === subtask);
  }

  get counted(): RowCount {
    return { rows: this.rows, complete: this.complete, problems: [...this.problems] };
  }

  /** Counts until at least `wanted` rows are known. After a cancel, the next call goes on from there. */
  async count(job: Job, wanted = Number.POSITIVE_INFINITY): Promise<RowCount> {
    job.begin(
      this.selection.test ? 'Filtering' : 'Counting entries',
      this.pieces.reduce((sum, { part }) => sum + part.size, 0),
    );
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
    const entries: LocatedEntry[] = [];
    for (const run of this.runs.filter(({ firstRow, rows }) => firstRow < end && firstRow + rows > start)) {
      const last = Math.min(end, run.firstRow + run.rows);
      let row = run.firstRow;
      for await (const batch of this.batches(run.piece, run.position)) {
        const indexes = await this.matches(run.piece, batch);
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
      this.codecs.set(piece, new EntryCodec(this.selected.state.kind, piece.schema, this.knowledge));
    return this.codecs.get(piece)!;
  }

  private batches(piece: StatePiece, from?: Position): AsyncIterable<EntryBatch> {
    return readPiece(piece, { keyGroups: this.selection.keyGroups, keyPrefix: this.selection.keyPrefix, from });
  }

  private async matches(piece: StatePiece, batch: EntryBatch): Promise<number[]> {
    const { test } = this.selection;
    const codec = this.codec(piece);
    return settle(() => {
      const indexes: number[] = [];
      for (let index = 0, count = entryCount(batch); index < count; index++)
        if (!test || test({ piece, codec, batch, index })) indexes.push(index);
      return indexes;
    });
  }

  /** Stops after each batch. All bookkeeping is in here, so callers that overlap cannot count a batch twice. */
  private async *scan(): AsyncGenerator<void> {
    for (const piece of this.pieces) {
      let run: Run | undefined;
      let runStart = 0;
      try {
        for await (const batch of this.batches(piece)) {
          const rows = this.selection.test ? (await this.matches(piece, batch)).length : entryCount(batch);
          if (rows > 0) {
            if (!run || run.rows >= RUN_ROWS || this.passed - runStart >= RUN_BYTES) {
              run = { firstRow: this.rows, piece, position: batch.position, rows: 0 };
              runStart = this.passed;
              this.runs.push(run);
            }
            run.rows += rows;
            this.rows += rows;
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
