import type { Cursor, SourceCursor } from '../../io/cursor.ts';
import { LIMITS } from '../../io/limits.ts';
import { TruncatedError } from '../../io/reader.ts';
import { Undecodable } from '../../model/undecodable.ts';
import type { EntryBatch, EntryQuery } from '../part.ts';
import type { StateInfo } from '../state-info.ts';
import { EntryAssembler } from './entry-assembler.ts';
import type { EntryReader } from './unframed-entries.ts';

/** `index` counts a state's stored entries within the key group. */
type Position = readonly [keyGroup: number, state: number, index: number];
const GROUP_START = -1;

/** Turns the states of key groups whose entries have no lengths into batches, for one query. */
export class UnframedGroupReader {
  /** The states of this key group that are still to come. */
  readonly unseen = new Set<number>();
  /** Where the query resumes, if it does. */
  readonly firstKeyGroup: number | undefined;
  private readonly builder = new EntryAssembler();
  private keyGroup = 0;
  private reported = 0;
  /** Until this is reached, entries are only stepped over. */
  private from: Position | undefined;

  constructor(
    private readonly states: readonly StateInfo[],
    private readonly packed: SourceCursor,
    private readonly query: EntryQuery,
  ) {
    const from = query.from as Position | undefined;
    this.firstKeyGroup = from?.[0];
    this.from = from?.[1] === GROUP_START ? undefined : from;
  }

  begin(keyGroup: number): void {
    this.keyGroup = keyGroup;
    this.reported = this.packed.offset;
    this.states.forEach((_, state) => this.unseen.add(state));
  }

  wants(state: number): boolean {
    return this.from ? this.from[1] === state : this.query.states?.has(state) !== false;
  }

  /** Whether a state that the query wants is still to come. */
  get wantsMore(): boolean {
    for (const state of this.unseen) if (this.wants(state)) return true;
    return false;
  }

  /** Accounts for the bytes of the key group that were not needed. */
  finish(end: number): EntryBatch[] {
    this.from = undefined;
    if (end <= this.reported || this.states.length === 0) return [];
    return [{ ...this.batch(0, 0), position: [this.keyGroup + 1, GROUP_START, 0], progress: end - this.reported }];
  }

  private batch(state: number, index: number, unsplit?: string): EntryBatch {
    const { keyGroup, packed } = this;
    const progress = Math.max(0, packed.offset - this.reported);
    this.reported += progress;
    const entries = this.builder.take(packed.input.placeAt(packed.input.pos));
    return { state, keyGroup, ...entries, position: [keyGroup, state, index], progress, unsplit };
  }

  /**
   * Reads a count and that many entries. Returns false at an entry that cannot be decoded: it and all else up to the
   * cursor's limit are then given unsplit.
   */
  async *entries(cursor: Cursor, state: number, read: EntryReader): AsyncGenerator<EntryBatch, boolean> {
    const { builder } = this;
    const count = await cursor.parse((input) => input.i32());
    if (count < 0) throw cursor.input.error('bad-length', `the count ${count} is negative`);
    const isWanted = this.wants(state) && this.query.states?.has(state) !== false;
    const firstWanted = isWanted ? (this.from?.[2] ?? 0) : Number.POSITIVE_INFINITY;
    if (this.from?.[1] === state) this.from = undefined;
    for (let index = 0, first = firstWanted; index < count; ) {
      const { input } = cursor;
      let [start, written, bounds] = [0, 0, 0];
      try {
        for (; index < count && !builder.full; index++) {
          start = input.pos;
          written = builder.out.length;
          bounds = builder.bounds.length;
          read(input, index < firstWanted ? undefined : builder);
          if (input.pos === start) throw input.error('bad-length', 'an entry takes no bytes');
        }
      } catch (error) {
        input.pos = start;
        builder.out.length = written;
        builder.bounds.length = bounds;
        if (error instanceof Undecodable) {
          if (builder.bounds.length > 0) yield this.batch(state, first);
          if (firstWanted <= index) yield await this.unsplit(cursor, state, index, error);
          return false;
        }
        if (error instanceof TruncatedError && error.reader === input) await widen(cursor, error, start);
        else throw error;
        if (builder.bounds.length === 0 && !this.from) yield this.batch(state, Math.min(first, count));
        continue;
      }
      if (!this.from) yield this.batch(state, Math.min(first, count));
      first = Math.max(index, firstWanted);
    }
    return true;
  }

  private async unsplit(
    cursor: Cursor,
    state: number,
    index: number,
    { message: reason, needsClass }: Undecodable,
  ): Promise<EntryBatch> {
    const { out } = this.builder;
    do {
      const { input } = cursor;
      if (out.length + input.remaining > LIMITS.itemBytes) throw input.error('limit', reason);
      out.copy(input.take(input.remaining));
    } while (await cursor.fill(1));
    this.builder.add(0, 0);
    return {
      ...this.batch(state, index, `${reason} Without it, the entries of this layout cannot be told apart.`),
      needsClass,
    };
  }

  /** Marks the states that lie somewhere after the undecodable entries of `blocker`. */
  *lostAfter(blocker: number): Generator<EntryBatch> {
    const reason =
      `Its entries of key group ${this.keyGroup}, if it has any, follow those of ` +
      `${this.states[blocker]?.name ?? 'another state'}, which cannot be decoded, so their start is not known.`;
    for (const state of this.unseen) {
      if (!this.wants(state)) continue;
      this.from = undefined;
      this.builder.add(0, 0);
      yield this.batch(state, 0, reason);
    }
  }
}

/** Loads enough for the entry at `start` to get further. Doubling keeps the retries of one long entry linear. */
async function widen(cursor: Cursor, error: TruncatedError, start: number): Promise<void> {
  const needed = error.needed - start;
  if (await cursor.fill(Math.max(needed, 2 * cursor.input.remaining))) return;
  if (!(await cursor.fill(needed)))
    throw cursor.input.error('truncated', 'the entry here runs past the end of its key group');
}
