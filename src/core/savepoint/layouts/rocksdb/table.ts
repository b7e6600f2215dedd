import { SourceCursor } from '../../../io/cursor.ts';
import { FormatError } from '../../../io/errors.ts';
import { ByteReader } from '../../../io/reader.ts';
import { type ByteSource, placeIn, readRange } from '../../../io/source.ts';
import { fromCharCodes } from '../../../io/text.ts';
import { BlockCursor, type IndexFormat } from './block.ts';
import { BLOCK_TRAILER_BYTES, BlockCodec, type BlockHandle, readBlockHandle } from './block-codec.ts';
import { fixed32, internalKey, KEY_TRAILER_BYTES, varint64 } from './coding.ts';
import type { LiveFile } from './manifest.ts';
import type { RangeTombstone } from './tombstones.ts';

// A block-based table ends in a footer, which leads to the blocks that describe it (table/format.cc).
const FOOTER_BYTES = 53;
const TABLE_MAGIC = 0x88e241b785f4cff7n;
const VERSION = { oldest: 2, withContext: 6, newest: 6 } as const;
const FOOTER_AT = { checksum: 5, context: 9, version: 41, magic: 45 } as const;
/** The footer and the small blocks before it usually come in one read of this size. */
const TAIL_BYTES = 8 * 1024;

const INDEX_TYPE = { binary: 0, hash: 1, twoLevel: 2, firstKey: 3 } as const;
const GLOBAL_SEQUENCE = 'rocksdb.external_sst_file.global_seqno';

/** What is kept of an SST file between readings. Its index is not. */
export interface Table {
  readonly file: LiveFile;
  readonly source: ByteSource;
  readonly codec: BlockCodec;
  readonly index: BlockHandle;
  readonly indexFormat: IndexFormat;
  readonly isPartitioned: boolean;
  /** Of every entry of an ingested file, in place of the zero that is stored. */
  readonly sequence: number | undefined;
  readonly tombstones: readonly RangeTombstone[];
}

interface Footer {
  readonly codec: BlockCodec;
  readonly metaIndex: BlockHandle;
  /** Since version 6 the meta index has it. */
  readonly index?: BlockHandle;
}

async function readFooter(source: ByteSource): Promise<Footer> {
  const offset = Math.max(0, source.size - FOOTER_BYTES);
  const input = await readRange(source, offset, FOOTER_BYTES);
  const { view, origin } = input;
  if (view.getBigUint64(FOOTER_AT.magic, true) !== TABLE_MAGIC)
    throw input.error('bad-magic', "the file does not end as RocksDB's block-based tables do");
  const version = view.getUint32(FOOTER_AT.version, true);
  if (version < VERSION.oldest || version > VERSION.newest)
    throw input.error('unsupported', `format version ${version} of SST files cannot be read`);
  const checksumType = input.u8();
  if (version < VERSION.withContext) {
    const codec = await BlockCodec.create(checksumType, 0, origin);
    return { codec, metaIndex: readBlockHandle(input), index: readBlockHandle(input) };
  }
  input.pos = FOOTER_AT.checksum;
  const [stored, context, size] = [fixed32(input), fixed32(input), fixed32(input)];
  const codec = await BlockCodec.create(checksumType, context, origin);
  if (!codec.matches(input.bytes.slice().fill(0, FOOTER_AT.checksum, FOOTER_AT.context), offset, stored))
    throw input.error('checksum', 'the footer of this SST file does not match its checksum', 0);
  return { codec, metaIndex: { offset: offset - BLOCK_TRAILER_BYTES - size, size } };
}

function namedValues(block: ByteReader): Map<string, ByteReader> {
  return new Map([...new BlockCursor(0).open(block).entries()].map(([name, value]) => [fromCharCodes(name), value]));
}

/** Ingesting a file can write its sequence number into this block, and leaves the checksum as it was. */
async function readProperties(
  source: ByteSource,
  codec: BlockCodec,
  { offset, size }: BlockHandle,
): Promise<Map<string, ByteReader>> {
  const stored = await readRange(source, offset, size + BLOCK_TRAILER_BYTES);
  const checked = stored.bytes.slice(0, size + 1);
  const properties = namedValues(new ByteReader(checked.subarray(0, size), stored.origin));
  const matches = (): boolean => codec.matches(checked, offset, stored.view.getUint32(size + 1, true));
  const sequence = properties.get(GLOBAL_SEQUENCE);
  if (sequence && !matches()) checked.fill(0, sequence.pos, sequence.end);
  if (!matches()) throw stored.error('checksum', 'the properties of this SST file do not match their checksum');
  return properties;
}

async function withCachedTail(source: ByteSource): Promise<ByteSource> {
  const start = Math.max(0, source.size - TAIL_BYTES);
  const tail = (await readRange(source, start)).bytes;
  return {
    ...source,
    read: (offset, length) =>
      offset < start
        ? source.read(offset, length)
        : Promise.resolve(tail.subarray(offset - start, offset - start + length)),
  };
}

export async function openTable(source: ByteSource, file: LiveFile): Promise<Table> {
  const fault = (code: FormatError['code'], detail: string): FormatError =>
    new FormatError(code, placeIn(source, 0), detail);
  if (source.size !== file.size)
    throw fault('bad-length', `the SST file has ${source.size} bytes, but RocksDB's MANIFEST says ${file.size}`);
  const tail = await withCachedTail(source);
  const footer = await readFooter(tail);
  const { codec } = footer;
  const cursor = new SourceCursor(tail);
  const blocks = namedValues(await codec.read(cursor, footer.metaIndex));
  const handleOf = (name: string): BlockHandle => {
    if (!blocks.has(name)) throw fault('bad-value', `the SST file has no block ${name}`);
    return readBlockHandle(blocks.get(name)!);
  };
  if (blocks.has('rocksdb.compression_dict'))
    throw fault('unsupported', 'SST files that are compressed with a dictionary cannot be read');

  const properties = await readProperties(tail, codec, handleOf('rocksdb.properties'));
  // A property that is absent dates from before the feature that it switches on.
  const property = (name: string, read: (input: ByteReader) => number): number =>
    properties.has(name) ? read(properties.get(name)!) : 0;
  const indexType = property('rocksdb.block.based.table.index.type', fixed32);
  if (indexType > INDEX_TYPE.firstKey) throw fault('unsupported', `index type ${indexType} of SST files is not known`);
  const sequence = property('rocksdb.external_sst_file.version', fixed32) >= 2 ? file.largestSequence : undefined;

  const tombstones: RangeTombstone[] = [];
  if (blocks.has('rocksdb.range_del')) {
    const block = await codec.read(cursor, handleOf('rocksdb.range_del'));
    for (const [key, end] of new BlockCursor(KEY_TRAILER_BYTES).open(block).entries()) {
      const start = internalKey(key, block);
      tombstones.push({
        start: start.key,
        end: end.take(end.remaining).slice(),
        sequence: sequence ?? start.sequence,
        file,
      });
    }
  }
  return {
    file,
    source,
    codec,
    index: footer.index ?? handleOf('rocksdb.index'),
    indexFormat: {
      userKeys: property('rocksdb.index.key.is.user.key', varint64) !== 0,
      deltaEncoded: property('rocksdb.index.value.is.delta.encoded', varint64) !== 0,
      withFirstKeys: indexType === INDEX_TYPE.firstKey,
    },
    isPartitioned: indexType === INDEX_TYPE.twoLevel,
    sequence,
    tombstones,
  };
}
