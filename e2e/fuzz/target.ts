import { ExplorerError, FormatError } from '../../src/core/io/errors.ts';
import { ByteReader } from '../../src/core/io/reader.ts';
import { type FileSet, memorySource, readRange } from '../../src/core/io/source.ts';
import { damageBytes, damageJson, damageText } from './damage.ts';
import type { Random } from './random.ts';

export interface Target {
  readonly name: string;
  /** Its share of the cases. Slow targets have a small one. */
  readonly weight: number;
  /** Damages one of its seeds and uses it as the product does. */
  run(random: Random): unknown;
}

/** Gives false for a typed error that says where the damage is, and throws any other. */
export async function accepts(work: () => unknown) {
  try {
    await work();
    return true;
  } catch (error) {
    if (!(error instanceof ExplorerError) || /call stack/.test(error.message)) throw error;
    if (error instanceof FormatError && !(error.file && Number.isFinite(error.offset) && error.offset >= 0))
      throw new Error(`A FormatError has no place: ${error.message}\n${error.stack}`, { cause: error });
    return false;
  }
}

export const inputOf = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'fuzzed', offset: 0 });

export interface Loaded {
  readonly name: string;
  readonly bytes: Uint8Array;
}

export const load = (files: FileSet): Promise<Loaded[]> =>
  Promise.all(files.map(async (file) => ({ name: file.name, bytes: new Uint8Array((await readRange(file)).bytes) })));

export const sourcesOf = (files: readonly Loaded[]) => files.map(({ name, bytes }) => memorySource(name, bytes));

/** The files, with one of them damaged in the way that suits its kind. */
export function damageOne(files: readonly Loaded[], random: Random): Loaded[] {
  const chosen = random.weighted(files, ({ bytes }) => Math.sqrt(bytes.length));
  const asText = { java: damageText, avsc: damageJson }[chosen.name.split('.').at(-1)!];
  const bytes = asText
    ? new TextEncoder().encode(asText(new TextDecoder().decode(chosen.bytes), random))
    : damageBytes(chosen.bytes, random);
  return files.map((file) => (file === chosen ? { name: file.name, bytes } : file));
}
