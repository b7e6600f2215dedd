import { VOID_NAMESPACE } from '../../families/basic/windows.ts';
import { ExplorerError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { fromCharCodes } from '../../io/text.ts';
import { type DecodeContext, restoreSerializer, type TypeSerializer } from '../../model/snapshot.ts';
import type { StateKind, StateSchema } from '../../model/state-schema.ts';
import { rawReason } from '../../model/value.ts';
import { readBounded } from '../../savepoint/entry-codec.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../../savepoint/part.ts';
import { show, type Shown } from '../display.ts';
import { keyStartsWith, keyText } from '../filter/key.ts';
import type { Amount } from './spread.ts';

export interface LargeKey extends Amount {
  readonly shown: Shown;
  /** To look it up by. Absent if it is not decoded. */
  readonly text?: string | undefined;
  readonly keyGroup: number;
}

const KEPT = 10;
const SHOWN_LENGTH = 120;
/** So many keys in rising order show a sorted layout, where a key that has been passed never comes again. */
const MOST_GATHERED = 100_000;

interface Candidate extends Amount {
  readonly key: Uint8Array;
}

/** Finds the keys whose entries are largest together, in one subtask. Only the winners are decoded. */
export class KeyRanking {
  private readonly serializer: TypeSerializer;
  /** The heap backend writes a key's windows and map entries in no order, so they are gathered by key group. */
  private readonly gathered: Map<string, Candidate> | undefined;
  private last: Candidate | undefined;
  private lastName = '';
  private isRising = true;
  private keyGroup = -1;

  /** `top` is shared by a state's subtasks, and kept largest first. */
  constructor(
    kind: StateKind,
    private readonly schema: StateSchema,
    decoding: DecodeContext,
    private readonly top: LargeKey[],
  ) {
    this.serializer = restoreSerializer(schema.key!, decoding);
    if (kind === 'map' || schema.namespace?.className !== VOID_NAMESPACE.className) this.gathered = new Map();
  }

  add(batch: EntryBatch, index: number, bytes: number): void {
    const { gathered } = this;
    if (!gathered) {
      if (this.qualifies(bytes)) this.rank({ key: this.keyOf(batch, index), entries: 1, bytes }, batch.keyGroup);
      return;
    }
    if (batch.keyGroup !== this.keyGroup) this.flush();
    this.keyGroup = batch.keyGroup;
    if (!this.last || !keyStartsWith(batch, index, this.last.key)) {
      const key = this.keyOf(batch, index);
      const name = fromCharCodes(key);
      this.isRising &&= name > this.lastName;
      if (this.isRising && gathered.size >= MOST_GATHERED) this.flush();
      this.lastName = name;
      this.last = gathered.get(name);
      if (!this.last) gathered.set(name, (this.last = { key: new Uint8Array(key), entries: 0, bytes: 0 }));
    }
    this.last.entries++;
    this.last.bytes += bytes;
  }

  flush(): void {
    this.last = undefined;
    for (const [name, candidate] of this.gathered ?? []) {
      if (this.qualifies(candidate.bytes)) this.rank(candidate, this.keyGroup);
      this.gathered!.delete(name);
    }
    this.lastName = '';
    this.isRising = true;
  }

  private qualifies(bytes: number): boolean {
    return this.top.length < KEPT || bytes > this.top[KEPT - 1]!.bytes;
  }

  /** Where the key's end cannot be found, the whole raw key stands for it. */
  private keyOf({ input, bounds }: EntryBatch, index: number): Uint8Array {
    const start = (input.pos = bounds[index * BOUNDS_PER_ENTRY]!);
    const end = (input.end = bounds[index * BOUNDS_PER_ENTRY + 1]!);
    try {
      this.serializer.skip(input);
      return input.bytes.subarray(start, input.pos);
    } catch (error) {
      if (!(error instanceof ExplorerError)) throw error;
      return input.bytes.subarray(start, end);
    }
  }

  private rank({ key, entries, bytes }: Candidate, keyGroup: number): void {
    const value = readBounded(this.serializer, new ByteReader(key, { file: 'a key', offset: 0 }), 0, key.length);
    const text = rawReason(value) === undefined ? keyText(value, this.schema.key!) : undefined;
    this.top.push({ shown: show(value, SHOWN_LENGTH), text, keyGroup, entries, bytes });
    this.top.sort((left, right) => right.bytes - left.bytes).splice(KEPT);
  }
}
