import { readClassFiles } from '../../src/cli/classes.ts';
import { openJar } from '../../src/core/java/compiled/jar.ts';
import { readJob } from '../../src/core/job/read-job.ts';
import { unknowns } from '../support/declarations.ts';
import { fixture } from '../support/fixtures.ts';
import { damageOne, load, type Loaded, sourcesOf, type Target } from './target.ts';

/** The arguments of Endless.java. */
export const ENDLESS_WAYS = `loop recursion caught branches list doubled-list map array doubled-text builder repeat
  pattern stream operators unions initializer states wide-type deep-type`.split(/\s+/);

const jar = await load(readClassFiles([fixture('fuzzed-jobs/jobs.jar')]));
const opened = await openJar(sourcesOf(jar)[0]);
const classes = [...opened.paths()]
  .filter((path) => path.endsWith('.class'))
  .map((name) => ({ name, bytes: opened.read(name)!.bytes }));
const jobOf = ({ name }: Loaded) => /^jobs\/(Job\d+|Endless)/.exec(name)?.[1];
const JOBS = [...new Set(classes.map(jobOf))].filter((name) => name?.startsWith('Job'));

const read = (files: readonly Loaded[], job: string | undefined, ...args: string[]) =>
  readJob(
    sourcesOf(files),
    { mainClass: job && `jobs.${job}`, args, settings: { 'parallelism.default': '1' } },
    { major: 1, minor: 20 },
  );

/** Why the reading of a job that never gets to run is not whole. */
export async function readEndless(way: string) {
  const job = (await read(jar, 'Endless', way))!;
  const failures = [job, ...job.operators].flatMap(({ failure }) => failure?.exception ?? []);
  return [...unknowns(job), ...failures];
}

export const JOB_TARGETS: Target[] = [
  {
    name: 'job classes',
    weight: 25,
    run(random) {
      const job = random.pick(JOBS);
      const [own, shared] = [job, undefined].map((name) => classes.filter((file) => jobOf(file) === name));
      return read(
        random.oneIn(4) ? [...own, ...damageOne(shared, random)] : [...damageOne(own, random), ...shared],
        job,
      );
    },
  },
  { name: 'job jars', weight: 5, run: (random) => read(damageOne(jar, random), random.pick([...JOBS, undefined])) },
  {
    name: 'endless jobs',
    weight: 0.5,
    async run(random) {
      const way = random.pick(ENDLESS_WAYS);
      if ((await readEndless(way)).length === 0) throw new Error(`The endless job "${way}" was read as a whole one.`);
    },
  },
];
