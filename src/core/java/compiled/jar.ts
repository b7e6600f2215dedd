import { inflateSync } from 'fflate/browser';
import {
  damagedEntry,
  dataStart,
  LOCAL_HEADER_BYTES,
  METHOD,
  zipDirectory,
  type ZipEntry,
  ZipError,
} from '../../io/archive/zip-directory.ts';
import { checkEntry, inflateEntry, packedData } from '../../io/archive/zip-entry.ts';
import { crc32 } from '../../io/checksum.ts';
import { InputError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import { unwatched } from '../../io/progress.ts';
import { type ByteSource, memorySource, readRange, sizeOf } from '../../io/source.ts';

// Mirrors PackagedProgram.getContainedJarEntries: at any depth below lib/, but not within those jars again.
const CONTAINED_JAR = /^lib\/.+\.jar$/s;
const SPRING_BOOT_CLASS = /^BOOT-INF\/classes\/.*\.class$/;
const SPRING_BOOT_OWN = /^(BOOT-INF|META-INF|org\/springframework\/boot\/loader)\//;

/** A file in a jar. It is read, inflated and checked each time that it is asked for. */
export interface JarFile {
  /** Such as `job.jar!/lib/model.jar!/com/acme/Dog.class`. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** What the class loader of a job finds in its jar. */
export interface Jar {
  paths(): Iterable<string>;
  read(path: string): JarFile | undefined;
}

/** One archive, without the jars in it. */
interface Archive {
  readonly source: ByteSource;
  /** As in the JDK, the later of two entries with one name counts. */
  readonly entries: ReadonlyMap<string, ZipEntry>;
  readonly readSync: NonNullable<ByteSource['readSync']>;
}

/** Only the directory is kept, unless the source cannot be read synchronously. */
async function openArchive(source: ByteSource): Promise<Archive> {
  const entries = new Map<string, ZipEntry>();
  try {
    for (const entry of await zipDirectory(source)) entries.set(entry.path, entry);
  } catch (error) {
    throw error instanceof ZipError ? new InputError(`${source.name} is not a jar: ${error.message}.`) : error;
  }
  const readSync = source.readSync ?? memorySource(source.name, (await readRange(source)).bytes).readSync;
  return { source, entries, readSync };
}

async function containedJar({ source, readSync }: Archive, entry: ZipEntry): Promise<ByteSource> {
  const name = `${source.name}!/${entry.path}`;
  if (entry.method === METHOD.stored) {
    const data = await packedData(source, entry);
    const within = data.start! - (source.start ?? 0);
    return { ...data, name, start: 0, readSync: (offset, length) => readSync(within + offset, length) };
  }
  const bytes = new Uint8Array(entry.size);
  let filled = 0;
  const append = (piece: Uint8Array): void => {
    bytes.set(piece, filled);
    filled += piece.length;
  };
  await inflateEntry(source, entry, append, unwatched);
  return memorySource(name, bytes);
}

async function containedJars(outer: Archive): Promise<Archive[]> {
  const { name, size } = outer.source;
  const entries = [...outer.entries.values()].filter(({ path }) => CONTAINED_JAR.test(path));
  const { freeBytes, factor } = LIMITS.expansion;
  const inflatedSize = sizeOf(entries.filter(({ method }) => method !== METHOD.stored));
  if (inflatedSize > Math.min(LIMITS.itemBytes, freeBytes + factor * size))
    throw new InputError(`The jars in lib/ of ${name} are too large to be read there. Unpack it and give the folder.`);
  const archives: Archive[] = [];
  for (const entry of entries) archives.push(await openArchive(await containedJar(outer, entry)));
  return archives;
}

/** Its classes could be read, but a verdict on them would be for a job that Flink cannot load. */
function refuseSpringBoot({ source, entries }: Archive): void {
  const classes = [...entries.keys()].filter((path) => path.endsWith('.class'));
  if (classes.every((path) => SPRING_BOOT_OWN.test(path)) && classes.some((path) => SPRING_BOOT_CLASS.test(path))) {
    throw new InputError(
      `${source.name} is a Spring Boot jar. Its classes are in BOOT-INF/classes, where Flink does not look for them. Give the plain or shaded jar that Flink runs, or the folder of classes.`,
    );
  }
}

function inflated({ source, readSync }: Archive, entry: ZipEntry): Uint8Array {
  const place = `${entry.path} in ${source.name}`;
  if (Math.max(entry.size, entry.packedSize) > LIMITS.classBytes)
    throw new InputError(`${place} is too large for a class or a resource.`);
  if (entry.isEncrypted || (entry.method !== METHOD.stored && entry.method !== METHOD.deflate))
    throw new InputError(`${place} is encrypted, or compressed in a way that Java does not read.`);
  const start = dataStart(source, entry, readSync(entry.offset, LOCAL_HEADER_BYTES));
  if (entry.method === METHOD.stored) return readSync(start, entry.size);
  const packed = readSync(start, entry.packedSize);
  try {
    return inflateSync(packed, { out: new Uint8Array(entry.size) });
  } catch {
    throw damagedEntry(source, entry, 'it cannot be inflated');
  }
}

/** The jar's own entries come first, then those of each jar in its `lib/`, as on the class path that Flink makes. */
export async function openJar(source: ByteSource): Promise<Jar> {
  const outer = await openArchive(source);
  refuseSpringBoot(outer);
  const archives = [outer, ...(await containedJars(outer))];
  const startCrc = await crc32();
  return {
    paths: () => new Set(archives.flatMap(({ entries }) => [...entries.keys()])),
    read(path) {
      const archive = archives.find(({ entries }) => entries.has(path));
      if (!archive) return undefined;
      const entry = archive.entries.get(path)!;
      const bytes = inflated(archive, entry);
      checkEntry(archive.source, entry, bytes.length, startCrc().add(bytes).value());
      return { name: `${archive.source.name}!/${path}`, bytes };
    },
  };
}
