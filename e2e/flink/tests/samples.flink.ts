import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SAMPLES, sourcesOf } from '../samples/all.ts';
import { type Sample, samplePath } from '../samples/sample.ts';
import { cli, cliOutput, comparable, FLINK_VERSIONS, judge, type Run, succeed } from '../support/index.ts';

function restoring(sample: Sample, side: 'old' | 'new'): Run & { restore: string } {
  const folder = samplePath(sample.id, 'savepoint');
  const checkpoint = readdirSync(folder).find((name) => name.startsWith('chk-')) ?? '';
  return { job: sample.job, classes: sourcesOf(sample, side), restore: join(folder, checkpoint) };
}

describe.each(FLINK_VERSIONS)('Flink %s', (version) => {
  test('holds what dump shows after restoring each of its samples', async () => {
    const samples = SAMPLES.filter(({ writtenBy }) => writtenBy === version);
    const runs = samples.map((sample) => restoring(sample, 'old'));
    const outcomes = await succeed(version, runs);
    for (const [index, sample] of samples.entries()) {
      const classes = existsSync(samplePath(sample.id, 'old')) ? ['--classes', samplePath(sample.id, 'old')] : [];
      let dumped = '';
      for (const { uid = '' } of sample.job.operators)
        dumped += await cliOutput('dump', restoring(sample, 'old').restore, '--operator', uid, ...classes);
      expect.soft(comparable(dumped), sample.id).toEqual(comparable(outcomes[index]?.entries ?? []));
    }
  });

  test('refuses the new classes of each sample that has some, as check says', async () => {
    const samples = SAMPLES.filter(
      ({ id, flink, writtenBy }) => (flink ?? writtenBy) === version && existsSync(samplePath(id, 'new')),
    );
    const runs = samples.map((sample) => restoring(sample, 'new'));
    const outcomes = await judge(version, runs);
    for (const [index, { id }] of samples.entries()) {
      expect.soft(outcomes[index]?.failure?.stage, id).toMatch(/restore|declare/);
      const checked = await cli(
        'check',
        samplePath(id, 'savepoint'),
        '--classes',
        samplePath(id, 'new'),
        '--flink',
        version,
      );
      expect.soft(checked.status, `${id}: ${checked.stderr}`).toBe(1);
    }
  });
});
