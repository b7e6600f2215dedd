import { createReadStream, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { project, runJava } from '../flink/support/java.ts';

export const CACHE = resolve(process.env.BENCH_CACHE ?? project('../../.cache/bench'));

export interface Input {
  name: string;
  format: 'plain' | 'compressed' | 'incremental';
  keys: number;
  subtasks: number;
}

export const PLAIN: Input = { name: 'plain', format: 'plain', keys: 2e6, subtasks: 1 };
export const COMPRESSED: Input = { ...PLAIN, name: 'compressed', format: 'compressed' };
export const INCREMENTAL: Input = { ...PLAIN, name: 'incremental', format: 'incremental' };
export const TENFOLD: Input = { name: 'tenfold', format: 'plain', keys: 20e6, subtasks: 4 };
export const INPUTS = [PLAIN, COMPRESSED, INCREMENTAL, TENFOLD];
/** The one input that is no savepoint. */
export const FAT_JAR = 'fat-jar';

/** The same as in Peer.java. */
export const CONDITION = 'logins > 998 and country = "NL"';
export const KEY = '1234567';
export const TEXT = `user${KEY}@`;
/** A text that is not ASCII cannot be looked for in the bytes, so every field of every entry is decoded. */
export const WIDE_TEXT = 'Zürich';

/** Undoes the quick start of the tests' JVMs: long jobs want the optimising compiler and a collector for throughput. */
export const FULL_SPEED = ['-XX:TieredStopAtLevel=4', '-XX:-UseSerialGC', '-XX:+UseParallelGC', '-Xmx10g'];

/** A folder of the cache. `fill` runs when it is not there, and a run that was cut short leaves none. */
export async function cachedFolder(name: string, fill: (folder: string) => Promise<unknown>): Promise<string> {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  console.error(`writing ${folder}`);
  const draft = `${folder}.draft`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  await fill(draft);
  renameSync(draft, folder);
  return folder;
}

export const folderOf = ({ name, format, keys, subtasks }: Input): Promise<string> =>
  cachedFolder(name, (folder) =>
    runJava('2.2', 'bench.Write', [format, `${keys}`, `${subtasks}`, folder], { jvmOptions: FULL_SPEED }),
  );

/** So that no contestant pays for the disk on behalf of the others. */
export async function loadIntoPageCache(input: Input): Promise<void> {
  for (const file of readdirSync(await folderOf(input), { recursive: true, withFileTypes: true }))
    if (file.isFile()) await finished(createReadStream(join(file.parentPath, file.name)).resume());
}
