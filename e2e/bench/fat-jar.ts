import { mkdirSync, rmSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { compileClasses, flinkClasspath, writeSources } from '../flink/support/java.ts';
import { flinkLib } from '../flink/support/jobs.ts';
import { output } from '../flink/support/process.ts';
import { generatedSources, generateJob } from '../flink/tests/jobs/generate.ts';
import { bundle } from '../support/bundle.ts';
import { type Figures, median } from './figures.ts';
import { cachedFolder, FAT_JAR } from './inputs.ts';
import { timed } from './processes.ts';

const VERSION = '1.20';
const LEAST_BYTES = 100e6;
const JOB = generateJob(VERSION, 1, 1);

/** The job among the unpacked classes of real libraries, which are moved aside as a shading plugin would. */
async function writeFatJar(folder: string): Promise<void> {
  const classes = await compileClasses(VERSION, writeSources(generatedSources(VERSION, [JOB])));
  // RocksDB's is a few large files, where it is the number of entries that costs.
  const libraries = (await flinkClasspath(VERSION)).split(delimiter).filter((jar) => !/rocksdbjni|planner/.test(jar));
  for (let [bytes, next] = [0, 0]; bytes < LEAST_BYTES; next++) {
    const [library, into] = [libraries[next % libraries.length], join(classes, `shaded${next}`)];
    mkdirSync(into);
    await output('unzip', ['-qn', library, '-d', into]);
    bytes += statSync(library).size;
  }
  await output('jar', [
    '--create',
    '--file',
    join(folder, 'job.jar'),
    '--main-class',
    JOB.mainClass,
    '-C',
    classes,
    '.',
  ]);
  rmSync(classes, { recursive: true });
}

/** Each is a whole process. The median leaves out the run in which the probe is compiled. */
export async function timeFatJar(figures: Figures): Promise<void> {
  const jar = join(await cachedFolder(FAT_JAR, writeFatJar), 'job.jar');
  const [script, launch] = [await bundle('bench/declare.ts'), JSON.stringify({ ...JOB, source: undefined })];
  const read = await median(3, () => timed(process.execPath, [script, jar, launch]));
  const lib = await flinkLib(VERSION);
  const probed = await median(3, () => timed(process.execPath, [script, jar, launch, lib]));
  if (read.answer !== probed.answer) throw new Error(`We read ${read.answer}, but Flink has ${probed.answer}`);
  figures.set('reader', 'declare', FAT_JAR, read);
  figures.set('probe', 'declare', FAT_JAR, probed);
}
