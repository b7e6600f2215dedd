import { TIMER_TIMESTAMP } from '../../families/basic/timer.ts';
import { ExplorerError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { sizeOf } from '../../io/source.ts';
import { ByteWriter } from '../../io/writer.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { keyGroupOf, type KeyHash, keyHashOf } from '../../savepoint/key-group.ts';
import type { KeyGroupRange } from '../../savepoint/metadata/keyed-handle.ts';
import {
  BOUNDS_PER_ENTRY,
  type EntryBatch,
  type EntryQuery,
  type StateReader,
  wantedKeyGroups,
} from '../../savepoint/part.ts';
import type { StateInfo } from '../../savepoint/state-info.ts';
import { refuseUnsplit } from '../../savepoint/write/keyed.ts';

/** Entries are gathered in memory for this many bytes' worth of new key groups at a time. */
const PASS_BYTES = 64 * 1024 * 1024;
// Each entry is held as its state, the sizes of its key and value, and their bytes.
const HELD_OVERHEAD = 10;
const MAX_BATCH_ENTRIES = 4096;

const NOTHING = new ByteReader(new Uint8Array(0), { file: '', offset: 0 });

const greatestCommonDivisor = (left: number, right: number): number =>
  right === 0 ? left : greatestCommonDivisor(right, left % right);

/** A batch without entries, so that the reader can report progress and be cancelled during a long pass. */
const heartbeat = (keyGroup: number): EntryBatch => ({
  state: 0,
  keyGroup,
  input: NOTHING,
  bounds: [],
  position: [],
  progress: 0,
});

/** Sorts an operator's entries into the key groups of another max parallelism. */
export class Regrouping {
  private readonly hash: KeyHash;
  private readonly ids: ReadonlyMap<string, number>;
  /** The bytes that each new key group will hold. */
  private sizes: Float64Array | undefined;

  constructor(
    private readonly sources: readonly StateReader[],
    private readonly header: { readonly key: TypeSerializerSnapshot; readonly states: readonly StateInfo[] },
    private readonly oldMax: number,
    private readonly newMax: number,
    /** Returns a function that forgets what the sources have counted since. */
    private readonly markCounts: () => () => void,
    private readonly passBytes = PASS_BYTES,
  ) {
    this.hash = keyHashOf(header.key)!;
    this.ids = new Map(header.states.map(({ name }, id) => [name, id]));
  }

  reader(keyGroups: KeyGroupRange): StateReader {
    const total = sizeOf(this.sources);
    const size = Math.ceil((total * keyGroups.count) / this.newMax);
    return {
      ...this.header,
      snappy: false,
      layout: 'rewritten',
      size,
      keyGroups,
      read: (query = {}) => this.read(keyGroups, query),
    };
  }

  private async *read(own: KeyGroupRange, query: EntryQuery): AsyncGenerator<EntryBatch> {
    if (query.from) throw new Error('Regrouped entries have no positions to read on from.');
    const [first, end] = wantedKeyGroups(own, query);
    for await (const batch of this.sorted({ first, count: end - first })) {
      yield query.states?.has(batch.state) === false ? { ...batch, bounds: [] } : batch;
    }
  }

  private async *sorted({ first, count }: KeyGroupRange): AsyncGenerator<EntryBatch> {
    // Every subtask reads all of the operator, and the one with the first key group counts its entries for all.
    if (first === 0 || !this.sizes) {
      const forgetCounts = first === 0 ? undefined : this.markCounts();
      const sizes = new Float64Array(this.newMax);
      yield* this.visit(
        () => true,
        first,
        (keyGroup, _state, { bounds }, at) => {
          sizes[keyGroup]! += HELD_OVERHEAD + bounds[at + 1]! - bounds[at]! + bounds[at + 3]! - bounds[at + 2]!;
        },
      );
      this.sizes = sizes;
      forgetCounts?.();
    }
    for (let start = first, end = first; start < first + count; start = end) {
      for (let bytes = this.sizes[end++]!; end < first + count && bytes + this.sizes[end]! <= this.passBytes; end++)
        bytes += this.sizes[end]!;
      const forgetCounts = this.markCounts();
      yield* this.pass(start, end, this.sizes);
      forgetCounts();
    }
  }

  private async *pass(start: number, end: number, sizes: Float64Array): AsyncGenerator<EntryBatch> {
    const held = Array.from({ length: end - start }, (_, index) => new ByteWriter(sizes[start + index]));
    // Both key groups are remainders of one hash, so they agree modulo any common divisor of the two maximums.
    const divisor = greatestCommonDivisor(this.oldMax, this.newMax);
    const remainders = new Set(held.map((_, index) => (start + index) % divisor));
    yield* this.visit(
      (oldGroup) => remainders.has(oldGroup % divisor),
      start,
      (keyGroup, state, { input, bounds }, at) => {
        const out = held[keyGroup - start];
        out?.i16(state);
        out?.frame(() => out.copy(input.bytes, bounds[at], bounds[at + 1]));
        out?.frame(() => out.copy(input.bytes, bounds[at + 2], bounds[at + 3]));
      },
    );
    for (const [index, out] of held.entries()) yield* heldBatches(out.written(), start + index);
  }

  /** Calls `onEntry` with the new key group of every entry in the old key groups that are wanted. */
  private async *visit(
    isWanted: (oldGroup: number) => boolean,
    nextGroup: number,
    onEntry: (keyGroup: number, state: number, batch: EntryBatch, at: number) => void,
  ): AsyncGenerator<EntryBatch> {
    for (const reader of this.sources) {
      for (const keyGroups of wantedRuns(reader.keyGroups!, isWanted)) {
        for await (const batch of reader.read({ keyGroups })) {
          const { input, bounds } = batch;
          for (let at = 0; at < bounds.length; at += BOUNDS_PER_ENTRY) {
            const info = reader.states[batch.state]!;
            refuseUnsplit(batch, info);
            input.pos = bounds[at]! + (info.kind === 'timer' ? TIMER_TIMESTAMP.length : 0);
            input.end = bounds[at + 1]!;
            const hashCode = this.hash(input);
            if (keyGroupOf(hashCode, this.oldMax) !== batch.keyGroup) {
              throw new ExplorerError(
                `Max parallelism cannot change: a key of the state ${info.name} is not in the key group that its hash gives, so the job computes it in another way.`,
              );
            }
            onEntry(keyGroupOf(hashCode, this.newMax), this.ids.get(info.name)!, batch, at);
          }
          yield heartbeat(nextGroup);
        }
      }
    }
  }
}

function wantedRuns({ first, count }: KeyGroupRange, isWanted: (keyGroup: number) => boolean): KeyGroupRange[] {
  const runs: { first: number; count: number }[] = [];
  for (let keyGroup = first; keyGroup < first + count; keyGroup++) {
    if (!isWanted(keyGroup)) continue;
    if (keyGroup > first && isWanted(keyGroup - 1)) runs.at(-1)!.count++;
    else runs.push({ first: keyGroup, count: 1 });
  }
  return runs;
}

function* heldBatches(bytes: Uint8Array, keyGroup: number): Generator<EntryBatch> {
  const origin = { file: `key group ${keyGroup}`, offset: 0, unpacked: true };
  const held = new ByteReader(bytes, origin);
  while (held.remaining > 0) {
    const start = held.pos;
    const state = held.view.getUint16(start);
    const bounds: number[] = [];
    while (
      held.remaining > 0 &&
      held.view.getUint16(held.pos) === state &&
      bounds.length < MAX_BATCH_ENTRIES * BOUNDS_PER_ENTRY
    ) {
      held.skip(2);
      bounds.push(held.skip(held.i32()), held.pos, held.skip(held.i32()), held.pos);
    }
    yield { state, keyGroup, input: new ByteReader(bytes, origin), bounds, position: [], progress: held.pos - start };
  }
}
