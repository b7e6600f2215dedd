import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { javaArguments, project } from '../flink/support/java.ts';
import { output, scratch } from '../flink/support/process.ts';
import { type Figure, type Figures, median } from './figures.ts';
import { CACHE, CONDITION, FULL_SPEED, folderOf, type Input, KEY, PLAIN, TENFOLD, TEXT, WIDE_TEXT } from './inputs.ts';

// The contestants that are whole processes: our command line, the State Processor API, and `cp`.

export const CLI = project('../../dist/node/cli.js');
export const PLAN = project('./plan.json');
export const NEW_CLASS = project('src/flink-2.2/bench/WideAccount.java');
export const OUT = join(CACHE, 'out');

const TEMPORARY = join(CACHE, 'temporary');

export function removeOutput(): void {
  for (const folder of [OUT, TEMPORARY]) rmSync(folder, { recursive: true, force: true });
}

/** A checkpoint names its files by the demo addresses that they had, so Flink must find them there again. */
function restoreAddresses(root: string): void {
  const [address] = /checkpoints\/[0-9a-f]{32}/.exec(readFileSync(join(root, 'chk-1/_metadata'), 'latin1'))!;
  mkdirSync(join(TEMPORARY, 'demo/checkpoints'), { recursive: true });
  symlinkSync(root, join(TEMPORARY, 'demo', address));
}

/** From the start of the process to its end, with its peak resident memory. The answer is its standard output. */
export async function timed(command: string, args: readonly string[]): Promise<Required<Omit<Figure, 'longestTask'>>> {
  const report = join(scratch(), 'time');
  const start = performance.now();
  const answer = await output('time', ['-f', '%M', '-o', report, command, ...args]);
  const seconds = (performance.now() - start) / 1000;
  return { seconds, megabytes: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6, answer };
}

async function peer(...args: string[]): ReturnType<typeof timed> {
  mkdirSync(TEMPORARY, { recursive: true });
  const options = {
    jvmOptions: [...FULL_SPEED, `-Djava.io.tmpdir=${TEMPORARY}`],
    classpath: [project('../bench/resources')],
  };
  return timed('java', await javaArguments('2.2', 'bench.Peer', args, options));
}

/** The count of the ids, and a digest of them. */
function ofIds(lines: string, id: RegExp): string {
  const ids = Array.from(lines.matchAll(id), (match) => Number(match[1])).sort((left, right) => left - right);
  return `${ids.length} ${createHash('sha256').update(ids.join()).digest('hex')}`;
}

/** Real Flink reads a migrated savepoint, and sums up every field of every value. */
export const digestOf = async (folder: string): Promise<string> => (await peer('digest', 'heap', folder)).answer.trim();

export async function timePeer(figures: Figures, input: Input): Promise<void> {
  // It holds all the state on its heap, and the targets for ten times the size do not compare with it.
  if (input === TENFOLD) return;
  const root = await folderOf(input);
  const [backend, folder] = input.format === 'incremental' ? ['rocksdb', join(root, 'chk-1')] : ['heap', root];
  removeOutput();
  if (input.format === 'incremental') restoreAddresses(root);
  if (input === PLAIN) figures.set('peer', 'start', input.name, await peer('start', backend, folder));
  const filter = await peer('filter', backend, folder);
  figures.set('peer', 'filter', input.name, { ...filter, answer: ofIds(filter.answer, /(\d+)$/gm) });
  const migrate = await peer('migrate', backend, folder, OUT);
  figures.set('peer', 'migrate', input.name, { ...migrate, answer: input === PLAIN ? await digestOf(OUT) : '' });
}

export async function timeCommandLine(figures: Figures, input: Input): Promise<void> {
  const folder = await folderOf(input);
  const time = async (job: string, args: string[], answer: (lines: string) => string | Promise<string>) => {
    const figure = await median(3, () => {
      removeOutput();
      return timed(process.execPath, [CLI, ...args]);
    });
    figures.set('cli', job, input.name, { ...figure, answer: await answer(figure.answer!) });
  };
  const ids = (lines: string): string => ofIds(lines, /"id":(\d+)/g);
  await time('start', ['inspect', folder], () => '');
  await time('lookup', ['lookup', folder, KEY], ids);
  await time('filter', ['dump', folder, '--where', CONDITION], ids);
  await time('text', ['dump', folder, '--text', TEXT], ids);
  await time('decode', ['dump', folder, '--text', WIDE_TEXT], ids);
  await time('alone', ['dump', folder, '--text', WIDE_TEXT, '--threads', '1'], ids);
  await time('migrate', ['migrate', folder, '--plan', PLAN, '--classes', NEW_CLASS, '--out', OUT], () =>
    input === TENFOLD ? '' : digestOf(OUT),
  );
  const copy = await median(3, () => {
    removeOutput();
    return timed('cp', ['-r', '--reflink=never', folder, OUT]);
  });
  figures.set('copy', 'migrate', input.name, copy);
}
