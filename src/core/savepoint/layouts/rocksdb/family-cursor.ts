import type { Place } from '../../../io/errors.ts';
import { compareBytes } from '../../../io/reader.ts';
import { ByteWriter } from '../../../io/writer.ts';
import { LIST_DELIMITER } from '../../entry-layout.ts';
import type { EntryAssembler } from '../entry-assembler.ts';
import { compareKeys, ENTRY_TYPE } from './coding.ts';
import { RunCursor } from './run-cursor.ts';
import type { Table } from './table.ts';
import { TombstoneSweep } from './tombstones.ts';

/** A stretch of dead entries ends a batch after so many keys, so that progress and Cancel get their turn. */
const MAX_KEYS_PER_BATCH = 65_536;

/** Files of level 0 may overlap, and come newest first. Those of a deeper level are read as one. */
export function sortedRuns(tables: readonly Table[]): Table[][] {
  const levels = [...new Set(tables.map(({ file }) => file.level))].sort((left, right) => left - right);
  return levels.flatMap((level) => {
    const own = tables.filter(({ file }) => file.level === level);
    if (level === 0)
      return own.sort((left, right) => right.file.largestSequence - left.file.largestSequence).map((table) => [table]);
    const start = ({ file }: Table): Table['file']['smallest'] => file.smallest;
    return [
      own.sort(
        (left, right) =>
          compareBytes(start(left).key, start(right).key) || start(right).sequence - start(left).sequence,
      ),
    ];
  });
}

function order(left: RunCursor, right: RunCursor): number {
  return (
    compareKeys(left.block.key, left.keyLength, right.block.key, right.keyLength) ||
    right.sequence - left.sequence ||
    left.rank - right.rank
  );
}

function startsWith({ block, keyLength }: RunCursor, prefix: Uint8Array): boolean {
  return keyLength >= prefix.length && compareKeys(block.key, prefix.length, prefix, prefix.length) === 0;
}

/** Merges the files of one column family into its live entries, in the order of their keys. */
export class FamilyCursor {
  private readonly runs: readonly RunCursor[];
  private readonly tombstones: TombstoneSweep;
  /** A binary heap of the runs that are at an entry. */
  private heap: RunCursor[] = [];
  private isPlaced = false;
  /** The key whose versions are being passed, newest first. */
  private readonly key = new ByteWriter();
  /** `open` while older versions still matter: none was met yet, or only merge operands. */
  private versions: 'none' | 'open' | 'settled' = 'none';
  private readonly operands: Uint8Array[] = [];
  private keysPassed = 0;
  private deadBytes = 0;

  constructor(
    runs: readonly (readonly Table[])[],
    private readonly keyGroupBytes: number,
    windowBytes: number,
  ) {
    this.runs = runs.map((tables, rank) => new RunCursor(tables, rank, windowBytes));
    this.tombstones = new TombstoneSweep(runs.flat().flatMap(({ tombstones }) => tombstones));
  }

  /** Whether `seek` has work to do. */
  isBefore(target: Uint8Array): boolean {
    const [top] = this.heap;
    return top ? compareKeys(top.block.key, top.keyLength, target, target.length) < 0 : !this.isPlaced;
  }

  async seek(target: Uint8Array): Promise<void> {
    for (const run of this.runs) await run.seek(target);
    this.heap = this.runs.filter(({ state }) => state === 'at-entry').sort(order);
    this.isPlaced = true;
  }

  /** A copy of the next stored key, live or not, if it starts with `prefix`. */
  nextKey(prefix: Uint8Array): Uint8Array | undefined {
    const [top] = this.heap;
    return top && startsWith(top, prefix) ? top.block.key.slice(0, top.keyLength) : undefined;
  }

  /** Where the next stored key lies. There must be one. */
  get place(): Place {
    return this.heap[0]!.block.input.origin;
  }

  /** The stored bytes read since this was last asked. */
  takeProgress(): number {
    let bytes = 0;
    for (const run of this.runs) {
      bytes += run.passedBytes;
      run.passedBytes = 0;
    }
    return bytes;
  }

  /** The uncompressed bytes of the overwritten versions, deleted entries and tombstones passed since this was last asked. */
  takeDeadBytes(): number {
    const bytes = this.deadBytes;
    this.deadBytes = 0;
    return bytes;
  }

  private passDead(block: RunCursor['block'], keyLength: number): void {
    this.deadBytes += keyLength - this.keyGroupBytes + block.input.pos - block.valueStart;
  }

  /** Adds the next live entries whose keys start with `prefix`, and stops between two keys. */
  async fill(batch: EntryAssembler, prefix: Uint8Array): Promise<void> {
    this.keysPassed = 0;
    for (let run; (run = this.fillLoaded(batch, prefix)); ) {
      await run.load();
      if (run.state === 'ended') {
        const last = this.heap.pop()!;
        if (last !== run) this.heap[0] = last;
      }
      this.sinkTop();
    }
  }

  /** Returns the run that must load before it can go on, if any. */
  private fillLoaded(batch: EntryAssembler, prefix: Uint8Array): RunCursor | undefined {
    const { heap, key } = this;
    while (heap.length > 0) {
      const run = heap[0]!;
      const { block, keyLength } = run;
      const step = this.versions === 'none' ? 1 : compareKeys(block.key, keyLength, key.bytes, key.length);
      if (step < 0) throw block.input.error('bad-value', 'the keys of this SST file are out of order');
      if (step > 0) {
        this.endKey(batch);
        if (batch.full || this.keysPassed++ >= MAX_KEYS_PER_BATCH || !startsWith(run, prefix)) return undefined;
        key.length = 0;
        key.copy(block.key, 0, keyLength);
        this.versions = 'open';
      }
      if (this.versions === 'open') this.apply(run, batch);
      else this.passDead(block, keyLength);
      if (!run.step()) return run;
      if (heap.length > 1) this.sinkTop();
    }
    this.endKey(batch);
    return undefined;
  }

  private apply({ block, keyLength, sequence, type }: RunCursor, batch: EntryAssembler): void {
    const { input, valueStart } = block;
    const isDeleted = type === ENTRY_TYPE.delete || type === ENTRY_TYPE.singleDelete;
    if (isDeleted || this.tombstones.covers(block.key, keyLength, sequence)) {
      this.passDead(block, keyLength);
      this.versions = 'settled';
    } else if (type === ENTRY_TYPE.put && this.operands.length === 0) {
      batch.addCopy(block.key, this.keyGroupBytes, keyLength, input, valueStart);
      this.versions = 'settled';
    } else if (type === ENTRY_TYPE.put || type === ENTRY_TYPE.merge) {
      this.operands.push(input.bytes.subarray(valueStart, input.pos));
      if (type === ENTRY_TYPE.put) this.versions = 'settled';
    } else {
      const what = type === ENTRY_TYPE.blobIndex ? 'values in blob files' : `entries of type ${type}`;
      throw input.error('unsupported', `${what} cannot be read`);
    }
  }

  /** Flink's merge operator joins a list's operands with commas, oldest first. */
  private endKey(batch: EntryAssembler): void {
    const { operands } = this;
    this.versions = 'none';
    if (operands.length === 0) return;
    const start = batch.out.length;
    batch.out.copy(this.key.bytes, this.keyGroupBytes, this.key.length);
    const keyEnd = batch.out.length;
    while (operands.length > 0) {
      batch.out.copy(operands.pop()!);
      if (operands.length > 0) batch.out.u8(LIST_DELIMITER);
    }
    batch.add(start, keyEnd);
  }

  private sinkTop(): void {
    const { heap } = this;
    const run = heap[0];
    if (!run) return;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && order(heap[child + 1]!, heap[child]!) < 0) child++;
      if (order(run, heap[child]!) <= 0) break;
      heap[at] = heap[child]!;
      at = child;
    }
    heap[at] = run;
  }
}
