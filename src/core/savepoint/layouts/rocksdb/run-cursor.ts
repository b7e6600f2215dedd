import { SourceCursor } from '../../../io/cursor.ts';
import { type ByteReader, compareBytes } from '../../../io/reader.ts';
import { BLOCK_TRAILER_BYTES, type BlockHandle } from './block-codec.ts';
import { BlockCursor, IndexCursor } from './block.ts';
import { compareKeys, KEY_TRAILER_BYTES, sequenceAt } from './coding.ts';
import type { Table } from './table.ts';

const INDEX_WINDOW_BYTES = 256 * 1024;

/** Finds the data blocks of one file, through an index of one or two levels. */
class BlockFinder {
  private readonly file: SourceCursor;
  private readonly top: IndexCursor;
  /** The index whose entries are data blocks: the top one, or its current partition. */
  readonly leaf: IndexCursor;

  private constructor(private readonly table: Table) {
    this.file = new SourceCursor(table.source, INDEX_WINDOW_BYTES);
    this.top = new IndexCursor(table.indexFormat);
    this.leaf = table.isPartitioned ? new IndexCursor(table.indexFormat) : this.top;
  }

  static async open(table: Table): Promise<BlockFinder> {
    const finder = new BlockFinder(table);
    finder.top.open(await table.codec.read(finder.file, table.index));
    return finder;
  }

  private async openPartition(): Promise<void> {
    this.leaf.open(await this.table.codec.read(this.file, this.top.handle));
  }

  /** Goes to the first block that can hold `target` or a later key. */
  async seek(target: Uint8Array): Promise<boolean> {
    if (!this.top.seek(target)) return false;
    if (this.leaf === this.top) return true;
    await this.openPartition();
    return this.leaf.seek(target) || this.next();
  }

  async next(): Promise<boolean> {
    while (!this.leaf.next()) {
      if (this.leaf === this.top || !this.top.next()) return false;
      await this.openPartition();
    }
    return true;
  }
}

/** Steps through the entries of files whose keys do not overlap: one file of level 0, or a whole deeper level. */
export class RunCursor {
  /** Holds the current entry's key and value. */
  readonly block = new BlockCursor(KEY_TRAILER_BYTES);
  /** Of the user's key, which starts `block.key`. */
  keyLength = 0;
  sequence = 0;
  type = 0;
  state: 'unplaced' | 'at-entry' | 'ended' = 'unplaced';
  /** The stored bytes of the blocks read. Whoever reports progress resets it. */
  passedBytes = 0;
  private tableIndex = 0;
  private current: { readonly table: Table; readonly data: SourceCursor; readonly blocks: BlockFinder } | undefined;
  /** The index is already at a block that `step` could not read without waiting. */
  private blockIsDue = false;
  private nextOffset = 0;

  /** `tables` are in the order of their keys. Among equal entries, the run of the lower `rank` is the newer. */
  constructor(
    private readonly tables: readonly Table[],
    readonly rank: number,
    private readonly windowBytes: number,
  ) {}

  private arrive(): true {
    const { key, keyLength } = this.block;
    this.keyLength = keyLength - KEY_TRAILER_BYTES;
    this.type = key[this.keyLength]!;
    this.sequence = this.current!.table.sequence ?? sequenceAt(key, this.keyLength);
    this.state = 'at-entry';
    return true;
  }

  private enter(block: ByteReader, { offset, size }: BlockHandle): BlockCursor {
    if (offset < this.nextOffset) throw block.error('bad-value', 'the index of this SST file goes backwards');
    this.nextOffset = offset + size + BLOCK_TRAILER_BYTES;
    this.passedBytes += size + BLOCK_TRAILER_BYTES;
    this.blockIsDue = false;
    return this.block.open(block);
  }

  /** Goes to the next entry if that takes no waiting. Otherwise `load` must follow. */
  step(): boolean {
    if (this.block.next()) return this.arrive();
    const { table, data, blocks } = this.current!;
    this.blockIsDue = blocks.leaf.next();
    const block = this.blockIsDue && table.codec.readLoaded(data, blocks.leaf.handle);
    return !!block && this.enter(block, blocks.leaf.handle).next() && this.arrive();
  }

  /** Finishes a step, or ends the run. */
  async load(): Promise<void> {
    if (!(await this.findInTable(this.blockIsDue || (await this.current!.blocks.next())))) {
      this.leaveTable();
      await this.findFrom(new Uint8Array(0));
    }
  }

  /** Goes on to the first entry whose key is not before `target`. It never goes back. */
  async seek(target: Uint8Array): Promise<void> {
    if (this.state === 'ended') return;
    if (this.state === 'at-entry' && compareKeys(this.block.key, this.keyLength, target, target.length) >= 0) return;
    await this.findFrom(target);
  }

  private leaveTable(): void {
    this.tableIndex++;
    this.current = undefined;
  }

  private async findFrom(target: Uint8Array): Promise<void> {
    for (let table; (table = this.tables[this.tableIndex]); this.leaveTable()) {
      if (compareBytes(table.file.largest.key, target) < 0) continue;
      this.current ??= {
        table,
        data: new SourceCursor(table.source, this.windowBytes),
        blocks: await BlockFinder.open(table),
      };
      this.nextOffset = 0;
      if (await this.findInTable(await this.current.blocks.seek(target), target)) return;
    }
    this.state = 'ended';
  }

  private async findInTable(isAtBlock: boolean, target?: Uint8Array): Promise<boolean> {
    const { table, data, blocks } = this.current!;
    for (let more = isAtBlock; more; more = await blocks.next()) {
      const { handle } = blocks.leaf;
      const block = this.enter(await table.codec.read(data, handle), handle);
      if (target ? block.seek(target) : block.next()) return this.arrive();
    }
    return false;
  }
}
