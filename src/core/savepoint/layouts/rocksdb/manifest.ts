import { maskedCrc32c } from '../../../io/checksum.ts';
import { SourceCursor } from '../../../io/cursor.ts';
import { FormatError } from '../../../io/errors.ts';
import { ByteReader } from '../../../io/reader.ts';
import { type ByteSource, placeIn } from '../../../io/source.ts';
import { ByteWriter } from '../../../io/writer.ts';
import { fixed32, type InternalKey, internalKey, lengthPrefixed, varint64 } from './coding.ts';

// The MANIFEST is a log of version edits (db/log_format.h, db/version_edit.h). Replayed, it gives the live files.

const LOG_BLOCK_BYTES = 32 * 1024;
const FRAGMENT_HEAD_BYTES = 7;
const FRAGMENT = { whole: 1, first: 2, middle: 3, last: 4 } as const;

const TAG = {
  comparator: 1,
  logNumber: 2,
  nextFileNumber: 3,
  lastSequence: 4,
  compactCursor: 5,
  deletedFile: 6,
  previousLogNumber: 9,
  minLogNumberToKeep: 10,
  newFile2: 100,
  newFile3: 102,
  newFile4: 103,
  family: 200,
  addFamily: 201,
  dropFamily: 202,
  maxFamily: 203,
  inAtomicGroup: 300,
  blobFile: 400,
  blobGarbage: 401,
} as const;
/** A tag with this bit is followed by a length, and may be passed over. */
const IGNORABLE_TAG = 1 << 13;
const FILE_FIELD = { end: 1, mustBeKnown: 1 << 6, pathId: 65 } as const;
const BLOB_FIELDS_END = 0;
const BYTEWISE = 'leveldb.BytewiseComparator';

export interface LiveFile {
  readonly number: number;
  readonly level: number;
  readonly size: number;
  readonly smallest: InternalKey;
  readonly largest: InternalKey;
  readonly largestSequence: number;
}

interface Edit {
  family: number;
  addsFamily?: string;
  dropsFamily?: boolean;
  /** How many more edits must follow for this one to count. */
  awaits: number;
  readonly deleted: number[];
  readonly added: LiveFile[];
}

async function* logRecords(source: ByteSource): AsyncGenerator<ByteReader> {
  const checksum = await maskedCrc32c();
  const cursor = new SourceCursor(source);
  let record: ByteWriter | undefined;
  while (cursor.remaining > 0) {
    const place = { ...placeIn(source, cursor.offset), unpacked: true };
    const leftInBlock = LOG_BLOCK_BYTES - (cursor.offset % LOG_BLOCK_BYTES);
    if (leftInBlock < FRAGMENT_HEAD_BYTES) {
      await cursor.parse((input) => input.skip(leftInBlock));
      continue;
    }
    const fragment = await cursor.parse((input) => {
      const stored = fixed32(input);
      const typeAndData = input.take(1 + input.view.getUint16(input.skip(2), true));
      if (checksum(typeAndData) === stored) return typeAndData;
      throw new FormatError('checksum', place, "a record of RocksDB's MANIFEST does not match its checksum");
    });
    const type = fragment[0]!;
    const starts = type === FRAGMENT.whole || type === FRAGMENT.first;
    if (type < FRAGMENT.whole || type > FRAGMENT.last || starts !== (record === undefined))
      throw new FormatError('bad-value', place, "the records of RocksDB's MANIFEST are out of order");
    (record ??= new ByteWriter()).copy(fragment, 1);
    if (type === FRAGMENT.first || type === FRAGMENT.middle) continue;
    yield new ByteReader(record.written(), place);
    record = undefined;
  }
  if (record)
    throw new FormatError('truncated', placeIn(source, source.size), "RocksDB's MANIFEST ends within a record");
}

function readNewFile(input: ByteReader, tag: number): LiveFile {
  const [level, number] = [input.varint(), varint64(input)];
  if (tag === TAG.newFile3) input.varint();
  const size = varint64(input);
  const [smallest, largest] = [internalKey(lengthPrefixed(input), input), internalKey(lengthPrefixed(input), input)];
  const [_smallestSequence, largestSequence] = [varint64(input), varint64(input)];
  for (let field; tag === TAG.newFile4 && (field = input.varint()) !== FILE_FIELD.end; lengthPrefixed(input)) {
    if (field & FILE_FIELD.mustBeKnown && field !== FILE_FIELD.pathId)
      throw input.error('unsupported', `field ${field} of a file in RocksDB's MANIFEST is not known`);
  }
  return { number, level, size, smallest, largest, largestSequence };
}

/** An entry that points into a blob file is refused when it is met. */
function skipBlobFile(input: ByteReader, tag: number): void {
  const [_number, _count, _bytes] = [varint64(input), varint64(input), varint64(input)];
  if (tag === TAG.blobFile) for (const _ of ['checksum method', 'checksum']) lengthPrefixed(input);
  while (input.varint() !== BLOB_FIELDS_END) lengthPrefixed(input);
}

function readEdit(input: ByteReader): Edit {
  const edit: Edit = { family: 0, awaits: 0, deleted: [], added: [] };
  const text = (): string => new TextDecoder().decode(lengthPrefixed(input));
  while (input.remaining > 0) {
    const tag = input.varint();
    switch (tag) {
      case TAG.comparator: {
        const name = text();
        if (name !== BYTEWISE) throw input.error('unsupported', `the keys are sorted by ${name}, not by their bytes`);
        break;
      }
      case TAG.logNumber:
      case TAG.nextFileNumber:
      case TAG.lastSequence:
      case TAG.previousLogNumber:
      case TAG.minLogNumberToKeep:
      case TAG.maxFamily:
        varint64(input);
        break;
      case TAG.compactCursor:
        input.varint();
        lengthPrefixed(input);
        break;
      case TAG.deletedFile:
        input.varint();
        edit.deleted.push(varint64(input));
        break;
      case TAG.newFile2:
      case TAG.newFile3:
      case TAG.newFile4:
        edit.added.push(readNewFile(input, tag));
        break;
      case TAG.family:
        edit.family = input.varint();
        break;
      case TAG.addFamily:
        edit.addsFamily = text();
        break;
      case TAG.dropFamily:
        edit.dropsFamily = true;
        break;
      case TAG.inAtomicGroup:
        edit.awaits = input.varint();
        break;
      case TAG.blobFile:
      case TAG.blobGarbage:
        skipBlobFile(input, tag);
        break;
      default:
        if (!(tag & IGNORABLE_TAG)) throw input.error('unsupported', `tag ${tag} of RocksDB's MANIFEST is not known`);
        lengthPrefixed(input);
    }
  }
  return edit;
}

/** The live files of each column family, by its name. */
export async function readManifest(source: ByteSource): Promise<Map<string, LiveFile[]>> {
  const families = new Map([[0, { name: 'default', files: new Map<number, LiveFile>() }]]);
  const waiting: Edit[] = [];
  for await (const record of logRecords(source)) {
    waiting.push(readEdit(record));
    if (waiting.at(-1)!.awaits > 0) continue;
    for (const edit of waiting.splice(0)) {
      if (edit.addsFamily !== undefined) families.set(edit.family, { name: edit.addsFamily, files: new Map() });
      const files = families.get(edit.family)?.files;
      if (!files) throw record.error('bad-value', `RocksDB's MANIFEST has no column family ${edit.family}`);
      // A file that moves to another level is deleted and added in one edit.
      for (const number of edit.deleted) files.delete(number);
      for (const file of edit.added) files.set(file.number, file);
      if (edit.dropsFamily) families.delete(edit.family);
    }
  }
  return new Map([...families.values()].map(({ name, files }) => [name, [...files.values()]]));
}
