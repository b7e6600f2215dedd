import type { Progress } from '../../io/progress.ts';
import { ByteReader } from '../../io/reader.ts';
import { ByteWriter } from '../../io/writer.ts';
import type { EntryCodec } from '../../savepoint/entry-codec.ts';
import type { KeyGroupRange } from '../../savepoint/metadata/keyed-handle.ts';
import { entryCount } from '../../savepoint/part.ts';
import { readView, type SubtaskStateView } from '../../savepoint/savepoint.ts';
import type { LocatedEntry } from '../filter/filter.ts';
import { boundsOf } from '../large-value.ts';

// Entries come in any order within a key group, so one side of a stretch of key groups is held in a map while the
// other streams by. A stretch that does not fit in memory is split by key group, and a single group by a hash.

/** One side's pieces of a state. */
export type Side = ReadonlyMap<SubtaskStateView, EntryCodec>;

export interface Join {
  readonly before: Side;
  readonly after: Side;
  /** All key groups, if an entry is in the same one on both sides. */
  readonly keyGroups: KeyGroupRange | undefined;
  /** Equal for entries that are to be paired. */
  readonly identify: (entry: LocatedEntry) => string;
  /** Called once for each pair, and each entry without a partner. */
  readonly visit: (before: HeldEntry | undefined, after: LocatedEntry | undefined) => void;
  /** For entries that cannot be told apart, which are not visited. */
  readonly onUnsplit: (reason: string) => void;
  readonly progress: Progress;
  readonly memoryBytes: number;
}

/** An entry copied to the end of `store`, so that the window that it came in can go. */
export class HeldEntry {
  readonly view: SubtaskStateView;
  readonly keyGroup: number;
  readonly size: number;
  private readonly codec: EntryCodec;
  private readonly start: number;
  private readonly keySize: number;

  constructor(
    { view, codec, batch, index }: LocatedEntry,
    private readonly store: ByteWriter,
    /** An earlier entry of the same identity, as a list of an operator may hold. */
    readonly twin?: HeldEntry,
  ) {
    const [keyStart, keyEnd, valueStart, valueEnd] = boundsOf(batch, index);
    this.view = view;
    this.codec = codec;
    this.keyGroup = batch.keyGroup;
    this.start = store.length;
    this.keySize = keyEnd - keyStart;
    store.copy(batch.input.bytes, keyStart, keyEnd);
    store.copy(batch.input.bytes, valueStart, valueEnd);
    this.size = store.length - this.start;
  }

  hasValueOf({ batch, index }: LocatedEntry): boolean {
    const [, , start, end] = boundsOf(batch, index);
    if (end - start !== this.size - this.keySize) return false;
    const own = this.store.bytes;
    const other = batch.input.bytes;
    for (let at = start, ownAt = this.start + this.keySize; at < end; ) if (other[at++] !== own[ownAt++]) return false;
    return true;
  }

  locate(): LocatedEntry {
    const { view, codec, keyGroup, start, keySize, size } = this;
    const origin = { file: view.info.name, offset: 0, unpacked: true };
    const input = new ByteReader(this.store.bytes.subarray(start, start + size), origin);
    const bounds = [0, keySize, keySize, size];
    return {
      view,
      codec,
      index: 0,
      batch: { state: view.index, keyGroup, input, bounds, position: [], progress: 0 },
    };
  }
}

export function entrySize({ batch, index }: LocatedEntry): number {
  const [keyStart, keyEnd, valueStart, valueEnd] = boundsOf(batch, index);
  return keyEnd - keyStart + valueEnd - valueStart;
}

const BYTES_PER_HELD_ENTRY = 200;
const HEADROOM = 1.5;
// Splitting by key group costs no extra reading, and small maps are much faster than large ones.
const FINER_BY_KEY_GROUP = 8;
const VISITS_PER_TURN = 2048;

function sliceOf(identity: string, slices: number): number {
  let hash = 0;
  for (let at = 0; at < identity.length; at++) hash = Math.imul(hash ^ identity.charCodeAt(at), 0x9e3779b1);
  return (hash >>> 8) % slices;
}

class Joiner {
  constructor(private readonly join: Join) {}

  async stretch(keyGroups: KeyGroupRange | undefined): Promise<void> {
    const { memoryBytes } = this.join;
    const weight = await this.attempt(keyGroups, () => true, memoryBytes);
    if (weight <= memoryBytes) return;
    const parts = Math.ceil((HEADROOM * weight) / memoryBytes);
    if (keyGroups && keyGroups.count > 1) {
      const step = Math.ceil(keyGroups.count / (parts * FINER_BY_KEY_GROUP));
      for (let done = 0; done < keyGroups.count; done += step)
        await this.stretch({ first: keyGroups.first + done, count: Math.min(step, keyGroups.count - done) });
    } else {
      for (let slice = 0; slice < parts; slice++)
        await this.attempt(keyGroups, (identity) => sliceOf(identity, parts) === slice, Number.POSITIVE_INFINITY);
    }
  }

  /** Gives the weight of the first side. If that is over `limit`, nothing was visited. */
  private async attempt(
    keyGroups: KeyGroupRange | undefined,
    isWanted: (identity: string) => boolean,
    limit: number,
  ): Promise<number> {
    const { before, after, identify, visit, progress } = this.join;
    const held = new Map<string, HeldEntry>();
    const store = new ByteWriter();
    let weight = 0;
    await this.each(before, keyGroups, false, (entry) => {
      if (weight <= limit) {
        const identity = identify(entry);
        if (!isWanted(identity)) return;
        held.set(identity, new HeldEntry(entry, store, held.get(identity)));
      } else if (held.size > 0) {
        held.clear();
      }
      weight += BYTES_PER_HELD_ENTRY + entrySize(entry);
    });
    if (weight > limit) return weight;
    await this.each(after, keyGroups, true, (entry) => {
      const identity = identify(entry);
      if (!isWanted(identity)) return;
      const matching = held.get(identity);
      visit(matching, entry);
      if (matching?.twin) held.set(identity, matching.twin);
      else held.delete(identity);
    });
    let visits = 0;
    for (const first of held.values()) {
      for (let entry: HeldEntry | undefined = first; entry; entry = entry.twin) {
        visit(entry, undefined);
        if (++visits % VISITS_PER_TURN === 0) await progress.advance(0);
      }
    }
    return weight;
  }

  private async each(
    side: Side,
    keyGroups: KeyGroupRange | undefined,
    isProgress: boolean,
    take: (entry: LocatedEntry) => void,
  ): Promise<void> {
    for (const [view, codec] of side) {
      for await (const batch of readView(view, { keyGroups })) {
        if (batch.unsplit === undefined) {
          for (let index = 0; index < entryCount(batch); index++) take({ view, codec, batch, index });
        } else if (entryCount(batch) > 0) {
          this.join.onUnsplit(batch.unsplit);
        }
        await this.join.progress.advance(isProgress ? batch.progress : 0);
      }
    }
  }
}

export function joinEntries(join: Join): Promise<void> {
  return new Joiner(join).stretch(join.keyGroups);
}
