import type { Job } from '../../bytes/job.ts';
import { settle } from '../../bytes/pending.ts';
import { ByteReader } from '../../bytes/reader.ts';
import { fromCharCodes } from '../../bytes/text.ts';
import { keyBytes, valueBytes } from '../../savepoint/batch-builder.ts';
import type { EntryCodec } from '../../savepoint/entry-codec.ts';
import type { KeyGroupRange } from '../../savepoint/metadata/keyed-handle.ts';
import { entryCount } from '../../savepoint/part.ts';
import { readPiece, type StatePiece } from '../../savepoint/savepoint.ts';
import type { LocatedEntry } from '../paging.ts';

// Entries come in any order within a key group, so one side of a stretch of key groups is held in a map while the
// other streams by. A stretch that does not fit in memory is split by key group, and a single group by a hash.

/** One side's pieces of a state. */
export type Side = ReadonlyMap<StatePiece, EntryCodec>;

export interface Join {
  readonly before: Side;
  readonly after: Side;
  /** All key groups, if an entry is in the same one on both sides. */
  readonly keyGroups: KeyGroupRange | undefined;
  /** Equal for entries that are to be paired. May throw `Pending`. */
  readonly identify: (entry: LocatedEntry) => string;
  /** Called once for each pair, and each entry without a partner. May throw `Pending`, and is then called again. */
  readonly visit: (before: HeldEntry | undefined, after: LocatedEntry | undefined) => void;
  /** For entries that cannot be told apart, which are not visited. */
  readonly onUnsplit: (reason: string) => void;
  readonly job: Job;
  readonly memoryBytes: number;
}

/** An entry's bytes as text, which takes less memory than an array and lets go of the window that it came in. */
export class HeldEntry {
  readonly piece: StatePiece;
  readonly keyGroup: number;
  readonly value: string;
  private readonly codec: EntryCodec;
  private readonly key: string;

  constructor(
    { piece, codec, batch, index }: LocatedEntry,
    /** An earlier entry of the same identity, as a list of an operator may hold. */
    readonly twin?: HeldEntry,
  ) {
    this.piece = piece;
    this.codec = codec;
    this.keyGroup = batch.keyGroup;
    this.key = fromCharCodes(keyBytes(batch, index));
    this.value = fromCharCodes(valueBytes(batch, index));
  }

  get size(): number {
    return this.key.length + this.value.length;
  }

  locate(): LocatedEntry {
    const { piece, codec, keyGroup, key, value } = this;
    const bytes = new Uint8Array(key.length + value.length);
    for (let at = 0; at < key.length; at++) bytes[at] = key.charCodeAt(at);
    for (let at = 0; at < value.length; at++) bytes[key.length + at] = value.charCodeAt(at);
    const input = new ByteReader(bytes, { file: piece.info.name, offset: 0, unpacked: true });
    const bounds = [0, key.length, key.length, bytes.length];
    return {
      piece,
      codec,
      index: 0,
      batch: { state: piece.index, keyGroup, input, bounds, position: [], progress: 0 },
    };
  }
}

const BYTES_PER_HELD_ENTRY = 200;
const HEADROOM = 1.5;
const VISITS_PER_TURN = 2048;

function sliceOf(identity: string, slices: number): number {
  let hash = 0;
  for (let at = 0; at < identity.length; at++) hash = Math.imul(hash ^ identity.charCodeAt(at), 0x9e3779b1);
  return (hash >>> 8) % slices;
}

const weightOf = ({ batch, index }: LocatedEntry): number =>
  BYTES_PER_HELD_ENTRY + 2 * keyBytes(batch, index).length + valueBytes(batch, index).length;

class Joiner {
  constructor(private readonly join: Join) {}

  async stretch(keyGroups: KeyGroupRange | undefined): Promise<void> {
    const { memoryBytes } = this.join;
    const weight = await this.attempt(keyGroups, () => true, memoryBytes);
    if (weight <= memoryBytes) return;
    const parts = Math.ceil((HEADROOM * weight) / memoryBytes);
    if (keyGroups && keyGroups.count > 1) {
      const step = Math.ceil(keyGroups.count / parts);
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
    const { before, after, identify, visit, job } = this.join;
    const held = new Map<string, HeldEntry>();
    let weight = 0;
    await this.each(before, keyGroups, false, (entry) => {
      if (weight <= limit) {
        const identity = identify(entry);
        if (!isWanted(identity)) return;
        held.set(identity, new HeldEntry(entry, held.get(identity)));
      } else if (held.size > 0) {
        held.clear();
      }
      weight += weightOf(entry);
    });
    if (weight > limit) return weight;
    await this.each(after, keyGroups, true, (entry) => {
      const identity = identify(entry);
      if (!isWanted(identity)) return;
      const partner = held.get(identity);
      visit(partner, entry);
      if (partner?.twin) held.set(identity, partner.twin);
      else held.delete(identity);
    });
    let visits = 0;
    for (const first of held.values()) {
      for (let entry: HeldEntry | undefined = first; entry; entry = entry.twin) {
        await settle(() => visit(entry, undefined));
        if (++visits % VISITS_PER_TURN === 0) await job.advance(0);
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
    for (const [piece, codec] of side) {
      for await (const batch of readPiece(piece, { keyGroups })) {
        let index = 0;
        if (batch.unsplit === undefined) {
          await settle(() => {
            for (; index < entryCount(batch); index++) take({ piece, codec, batch, index });
          });
        } else if (entryCount(batch) > 0) {
          this.join.onUnsplit(batch.unsplit);
        }
        await this.join.job.advance(isProgress ? batch.progress : 0);
      }
    }
  }
}

export function joinEntries(join: Join): Promise<void> {
  return new Joiner(join).stretch(join.keyGroups);
}
