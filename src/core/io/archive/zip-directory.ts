import { InputError } from '../errors.ts';
import { type ByteSource, readRange } from '../source.ts';

// The records of PKWARE's APPNOTE, with the offsets of the fields that are read. All numbers are little-endian.
const END = { magic: 0x06054b50, bytes: 22, size: 12, offset: 16, commentLength: 20 } as const;
const LOCATOR_64 = { magic: 0x07064b50, bytes: 20, endOffset: 8 } as const;
const END_64 = { magic: 0x06064b50, bytes: 56, size: 40, offset: 48 } as const;
const ENTRY = {
  magic: 0x02014b50,
  bytes: 46,
  flags: 8,
  method: 10,
  crc: 16,
  packedSize: 20,
  size: 24,
  nameLength: 28,
  extraLength: 30,
  commentLength: 32,
  mode: 40,
  offset: 42,
} as const;
const LOCAL = { magic: 0x04034b50, nameLength: 26, extraLength: 28 } as const;
export const LOCAL_HEADER_BYTES = 30;

const LONGEST_COMMENT = 0xffff;
const ZIP64_FIELD = 1;
const IN_ZIP64_FIELD = 0xffffffff;
const ENCRYPTED = 1;
const FILE_TYPE_MASK = 0o170000;
const SYMBOLIC_LINK = 0o120000;

export const METHOD = { stored: 0, deflate: 8, deflate64: 9 } as const;

export interface ZipEntry {
  readonly path: string;
  readonly method: number;
  readonly crc: number;
  readonly size: number;
  readonly packedSize: number;
  /** Where its local header is. */
  readonly offset: number;
  readonly isEncrypted: boolean;
  readonly isLink: boolean;
}

/** Says why bytes are no zip archive. Its reader adds which file they are, and what that was taken for. */
export class ZipError extends Error {}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const u64 = (view: DataView, at: number): number => Number(view.getBigUint64(at, true));

/** `shift` is the length of what precedes the archive and is not counted in its offsets, such as a launch script. */
async function findDirectory(archive: ByteSource): Promise<{ start: number; size: number; shift: number }> {
  const tailStart = Math.max(0, archive.size - LOCATOR_64.bytes - END.bytes - LONGEST_COMMENT);
  const { view } = await readRange(archive, tailStart);
  const isEnd = (at: number): boolean =>
    view.getUint32(at, true) === END.magic &&
    at + END.bytes + view.getUint16(at + END.commentLength, true) <= view.byteLength &&
    view.getUint32(at + END.size, true) % IN_ZIP64_FIELD <= tailStart + at;
  let at = view.byteLength - END.bytes;
  while (at >= 0 && !isEnd(at)) at--;
  if (at < 0) throw new ZipError('it does not end in a directory of entries');

  let end = tailStart + at;
  let [size, offset] = [view.getUint32(at + END.size, true), view.getUint32(at + END.offset, true)];
  const locator = at - LOCATOR_64.bytes;
  if (locator >= 0 && view.getUint32(locator, true) === LOCATOR_64.magic) {
    const adjacent = tailStart + locator - END_64.bytes;
    for (const place of [u64(view, locator + LOCATOR_64.endOffset), adjacent]) {
      const record = place >= 0 && place <= adjacent && (await readRange(archive, place, END_64.bytes)).view;
      if (!record || record.getUint32(0, true) !== END_64.magic) continue;
      [end, size, offset] = [place, u64(record, END_64.size), u64(record, END_64.offset)];
      break;
    }
  }
  if (offset + size > end) throw new ZipError('a part of it is missing');
  return { start: end - size, size, shift: end - size - offset };
}

/** The numbers that did not fit their fields follow one another in an extra field. */
function widened(extra: DataView, numbers: readonly number[]): number[] {
  let at = 0;
  while (extra.getUint16(at, true) !== ZIP64_FIELD) at += 4 + extra.getUint16(at + 2, true);
  at -= 4;
  return numbers.map((number) => (number === IN_ZIP64_FIELD ? u64(extra, (at += 8)) : number));
}

/**
 * The entries of a zip or a jar, without folders, from its central directory alone. zip.js takes some thirty times as
 * long for this, which is seconds for a fat jar.
 */
export async function zipDirectory(archive: ByteSource): Promise<ZipEntry[]> {
  const directory = await findDirectory(archive);
  const { bytes, view } = await readRange(archive, directory.start, directory.size);
  const names = new TextDecoder();
  const entries: ZipEntry[] = [];
  let at = 0;
  const u16 = (field: number): number => view.getUint16(at + field, true);
  const u32 = (field: number): number => view.getUint32(at + field, true);
  try {
    while (at < bytes.length) {
      if (u32(0) !== ENTRY.magic) throw new RangeError();
      const extraStart = at + ENTRY.bytes + u16(ENTRY.nameLength);
      const extraEnd = extraStart + u16(ENTRY.extraLength);
      const path = names.decode(bytes.subarray(at + ENTRY.bytes, extraStart));
      let numbers = [u32(ENTRY.size), u32(ENTRY.packedSize), u32(ENTRY.offset)];
      if (numbers.includes(IN_ZIP64_FIELD)) numbers = widened(viewOf(bytes.subarray(extraStart, extraEnd)), numbers);
      if (!path.endsWith('/') && !path.endsWith('\\')) {
        entries.push({
          path,
          method: u16(ENTRY.method),
          crc: u32(ENTRY.crc),
          size: numbers[0]!,
          packedSize: numbers[1]!,
          offset: numbers[2]! + directory.shift,
          isEncrypted: (u16(ENTRY.flags) & ENCRYPTED) !== 0,
          isLink: (u16(ENTRY.mode) & FILE_TYPE_MASK) === SYMBOLIC_LINK,
        });
      }
      at = extraEnd + u16(ENTRY.commentLength);
    }
    if (at > bytes.length) throw new RangeError();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new ZipError(`its directory of entries is damaged at byte ${directory.start + at}`);
  }
  if (entries.some(({ offset, packedSize }) => offset + LOCAL_HEADER_BYTES + packedSize > directory.start))
    throw new ZipError('its directory names an entry that lies outside it');
  return entries;
}

export function damagedEntry(archive: ByteSource, entry: ZipEntry, cause: string): InputError {
  return new InputError(`${entry.path} in ${archive.name} is damaged: ${cause}. Copy or pack the archive again.`);
}

/** Where an entry's data starts, given the `LOCAL_HEADER_BYTES` at its offset. */
export function dataStart(archive: ByteSource, entry: ZipEntry, localHeader: Uint8Array): number {
  const view = viewOf(localHeader);
  const variable = view.getUint16(LOCAL.nameLength, true) + view.getUint16(LOCAL.extraLength, true);
  const start = entry.offset + LOCAL_HEADER_BYTES + variable;
  const size = entry.method === METHOD.stored ? entry.size : entry.packedSize;
  if (view.getUint32(0, true) === LOCAL.magic && start + size <= archive.size) return start;
  throw damagedEntry(archive, entry, 'it is not where the directory says');
}
