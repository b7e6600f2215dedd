import { Reader, ZipReader } from '@zip.js/zip.js/lib/zip-core-native.js';
import { InputError } from '../errors.ts';
import type { Job } from '../job.ts';
import { type ByteSource, readRange, sliceSource } from '../source.ts';
import { entryName } from './entry-name.ts';
import type { Spool } from './spool.ts';

const STORED = 0;
const LOCAL_HEADER = { bytes: 30, magic: 0x504b0304, nameLength: 26, extraLength: 28 } as const;
const FILE_TYPE_MASK = 0o170000;
const SYMBOLIC_LINK = 0o120000;

class SourceReader extends Reader<ByteSource> {
  /** Counts the bytes that are read, once entries are being unpacked. */
  job: Job | undefined;

  constructor(private readonly source: ByteSource) {
    super(source);
    this.size = source.size;
  }

  override async readUint8Array(offset: number, length: number): Promise<Uint8Array> {
    const available = Math.max(0, Math.min(length, this.size - offset));
    await this.job?.advance(available);
    return (await readRange(this.source, offset, available)).bytes.slice();
  }
}

/** An entry that is not compressed is a range of the archive, which starts after its local header. */
function storedEntry(archive: ByteSource, name: string, headerOffset: number, size: number): ByteSource {
  async function locate(): Promise<ByteSource> {
    const header = await readRange(archive, headerOffset, LOCAL_HEADER.bytes);
    header.expectI32(LOCAL_HEADER.magic, `the mark of the entry ${name}`);
    const { view } = header;
    const variable = view.getUint16(LOCAL_HEADER.nameLength, true) + view.getUint16(LOCAL_HEADER.extraLength, true);
    return sliceSource(archive, headerOffset + LOCAL_HEADER.bytes + variable, size);
  }
  let data: Promise<ByteSource> | undefined;
  return { name, size, read: async (offset, length) => (await (data ??= locate())).read(offset, length) };
}

export async function unpackZip(archive: ByteSource, spool: Spool, job: Job): Promise<ByteSource[]> {
  const reader = new SourceReader(archive);
  const entries = await new ZipReader(reader, { useWebWorkers: false, checkCrc32: true }).getEntries();
  spool.checkRoom(entries.reduce((sum, { uncompressedSize }) => sum + uncompressedSize, 0));
  reader.job = job;
  const files = new Map<string, ByteSource>();
  for (const entry of entries) {
    const isLink = ((entry.externalFileAttributes >>> 16) & FILE_TYPE_MASK) === SYMBOLIC_LINK;
    const name = entryName(archive, entry.filename);
    if (entry.directory || entry.filename.endsWith('\\') || isLink || name === undefined) continue;
    if (entry.encrypted) throw new InputError(`${archive.name} is encrypted. Unpack it and give the folder.`);
    if (files.has(name)) throw new InputError(`${archive.name} has two entries named ${entry.filename}.`);
    const file =
      entry.compressionMethod === STORED
        ? storedEntry(archive, name, entry.offset, entry.uncompressedSize)
        : await spool.add(name, (into) => entry.getData(into));
    files.set(name, file);
  }
  return [...files.values()];
}
