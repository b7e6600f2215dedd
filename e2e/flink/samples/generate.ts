import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { judge, type Run } from '../support/judge.ts';
import { removeScratch } from '../support/process.ts';
import { SAMPLES, sourcesOf } from './all.ts';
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

  const files = filesOf(id, 'savepoint') ?? [];
  for (const { path } of files)
    if (readFileSync(samplePath(id, path)).includes(tmpdir())) throw new Error(`${id}/${path} holds a local path`);
  return {
    id,
    title,
    description,
    show: sample.show,
    writtenBy,
    flink,
    uids: [job.source, ...job.operators].flatMap((operator) => operator?.uid ?? []),
    error: refused?.failure?.message.replace(/file:\S+(?=\. )/, 'demo://flink/savepoints/clicks'),
    files,
    classes: filesOf(id, 'new'),
    oldClasses: filesOf(id, 'old'),
  };
}

try {
  const index: object[] = [];
  for (const sample of SAMPLES) index.push(await generate(sample));
  writeFileSync(samplePath('samples.json'), `${JSON.stringify(index, null, 2)}\n`);
} finally {
  removeScratch();
}
