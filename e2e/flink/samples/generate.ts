import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { judge, type Run } from '../support/judge.ts';
import { removeScratch } from '../support/process.ts';
import { SAMPLES, sourcesOf } from './all.ts';
import { rides, writeRides } from './rides.ts';
import { type Sample, samplePath } from './sample.ts';

/** The files below a sample's subfolder, or undefined if it has none. */
function filesOf(id: string, folder: string): { path: string; size: number }[] | undefined {
  if (!existsSync(samplePath(id, folder))) return undefined;
  return readdirSync(samplePath(id, folder), { recursive: true, encoding: 'utf8' })
    .map((name) => `${folder}/${name.replaceAll('\\', '/')}`)
    .filter((path) => statSync(samplePath(id, path)).isFile())
    .sort()
    .map((path) => ({ path, size: statSync(samplePath(id, path)).size }));
}

function listed(id: string): object {
  const files = filesOf(id, 'savepoint') ?? [];
  for (const { path } of files)
    if (readFileSync(samplePath(id, path)).includes(tmpdir())) throw new Error(`${id}/${path} holds a local path`);
  return { files, classes: filesOf(id, 'new'), oldClasses: filesOf(id, 'old') };
}

/** Has Flink write the sample, and gives its entry in samples.json. */
async function generate(sample: Sample): Promise<object> {
  const {
    id,
    title,
    description,
    writtenBy,
    flink,
    job,
    failingProgress,
    write,
    rewrite,
    format = 'canonical',
  } = sample;
  const save = samplePath(id, 'savepoint');
  const classes = sourcesOf(sample, 'old');
  rmSync(save, { recursive: true, force: true });
  const runs: Run[] = [{ job, classes, write, rewrite, format, save, read: false }];
  if (failingProgress) runs.push({ job: failingProgress, classes, restore: save });
  const [written, refused] = await judge(writtenBy, runs);
  if (written?.failure) throw new Error(written.failure.trace);

  return {
    id,
    title,
    description,
    show: sample.show,
    writtenBy,
    flink,
    uids: [job.source, ...job.operators].flatMap((operator) => operator?.uid ?? []),
    error: refused?.failure?.message.replace(/file:\S+(?=\. )/, 'demo://flink/savepoints/clicks'),
    ...listed(id),
  };
}

async function generateRides(): Promise<object> {
  rmSync(samplePath(rides.id), { recursive: true, force: true });
  await writeRides(samplePath(rides.id, 'savepoint'));
  return { ...rides, uids: [], ...listed(rides.id) };
}

const makers = SAMPLES.map((sample) => ({ id: sample.id, make: () => generate(sample) }));
makers.splice(1, 0, { id: rides.id, make: generateRides });

// With ids as arguments, the other samples stay as they are.
const chosen = process.argv.slice(2);
const before = JSON.parse(readFileSync(samplePath('samples.json'), 'utf8')) as { id: string }[];

try {
  const index: object[] = [];
  for (const { id, make } of makers) {
    const kept = chosen.length > 0 && !chosen.includes(id) ? before.find((entry) => entry.id === id) : undefined;
    index.push(kept ?? (await make()));
  }
  writeFileSync(samplePath('samples.json'), `${JSON.stringify(index, null, 2)}\n`);
} finally {
  removeScratch();
}
