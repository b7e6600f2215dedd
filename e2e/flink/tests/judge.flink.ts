import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture } from '../../support/fixtures.ts';
import { comparable, FLINK_VERSIONS, type JobDescription, judge, scratch } from '../support/index.ts';

const [before, after] = [fixture('evolution/int-to-long/old'), fixture('evolution/int-to-long/new')];
const write = readFileSync(fixture('evolution/int-to-long/written.jsonl'), 'utf8').trim().split('\n');

const dogs = (uid: string, parallelism: number): JobDescription => ({
  backend: 'rocksdb',
  operators: [{ uid, parallelism, key: 'String', states: [{ name: 'dog', kind: 'value', type: 'com.acme.Dog' }] }],
});

// The other tests trust the judge, so it must be seen to say no.
test.each(FLINK_VERSIONS)('the judge tells a restore from a refusal on Flink %s', async (version) => {
  const save = scratch();
  const restore = join(save, 'chk-1');
  const [written, rescaled, changed, renamed] = await judge(version, [
    { job: dogs('dog-operator', 2), classes: before, write, save, format: 'incremental' },
    { job: dogs('dog-operator', 3), classes: before, restore },
    { job: dogs('dog-operator', 2), classes: after, restore },
    { job: dogs('other', 2), classes: before, restore },
  ]);
  expect(written?.failure).toBeNull();
  expect(rescaled).toMatchObject({ failure: null, verdicts: [{ verdict: 'as-is', keyVerdict: 'as-is' }] });
  expect(comparable(rescaled?.entries ?? [])).toEqual(comparable(write));
  expect(changed).toMatchObject({ failure: { stage: 'declare' }, verdicts: [{ verdict: 'incompatible' }] });
  expect(renamed?.failure).toMatchObject({ stage: 'restore', message: expect.stringContaining('Cannot map') });
});
