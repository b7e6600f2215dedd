import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { probeJob } from '../../src/cli/probe.ts';
import { flinkLib } from '../flink/support/jobs.ts';
import { removeScratch } from '../flink/support/process.ts';
import { declaredStates, storedStates, unknowns } from '../support/declarations.ts';
import { openFolder, shared } from '../support/fixtures.ts';

afterAll(removeScratch);

test.each(readdirSync(shared('corpus/jobs/bases')))('the probe finds in %s what its savepoint holds', async (name) => {
  const base = shared(`corpus/jobs/bases/${name}`);
  const launch = { ...JSON.parse(readFileSync(`${base}/base.json`, 'utf8')), settings: {} };
  const job = await probeJob([`${base}/src`], launch, await flinkLib('1.20'));
  const savepoint = await openFolder(`${base}/savepoint`);

  expect(unknowns(job)).toEqual([]);
  expect(declaredStates(job)).toEqual(storedStates(savepoint));
  for (const stored of savepoint.operators) {
    const declared: any = job.operators.find(({ id }: any) => id.value === stored.id);
    expect([declared.parallelism.value, declared.maxParallelism.value ?? 128]).toEqual([
      stored.parallelism,
      stored.maxParallelism,
    ]);
  }
});
