import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { toBase64 } from '../../../src/core/io/text.ts';
import { fixture } from '../../support/fixtures.ts';
import { decode, parseSamples, plain, rewrite, SAMPLES } from '../../support/kryo-samples.ts';
import {
  cli,
  cliOutput,
  comparable,
  FLINK_VERSIONS,
  type JobDescription,
  runJava,
  scratch,
  succeed,
} from '../support/index.ts';

const club = (path: string) => fixture(`kryo/club/${path}`);
const lines = (text: string) => text.trim().split('\n');
const values = (entries: readonly string[]) =>
  comparable(
    entries.map((line) => JSON.parse(line)).map(({ state, key, value }) => JSON.stringify({ state, key, value })),
  );

describe.each(FLINK_VERSIONS)('Kryo in Flink %s', (version) => {
  test('every sample that it writes decodes', async () => {
    const samples = parseSamples(await runJava(version, 'kryo.Main'), version === '1.20' ? 1 : 2);
    expect(samples.length).toBeGreaterThan(20);
    for (const each of samples) expect(plain(decode(each)), each.name).toEqual(each.expected);
  });

  test('it reads what we write from the bytes of Kryo 2, with the same classes and references', async () => {
    // Kryo 2 cannot read these two back, even from its own bytes.
    const samples = SAMPLES[1].filter(
      ({ name }) => version !== '1.20' || !['immutable', 'type variables'].includes(name),
    );
    const file = join(scratch('kryo'), 'bytes.json');
    const written = samples.map((each) => [each.name, toBase64(rewrite(each, version === '1.20' ? 2 : 5))]);
    writeFileSync(file, JSON.stringify(Object.fromEntries(written)));
    const results = lines(await runJava(version, 'kryo.Main', [file])).map((line) => JSON.parse(line));
    expect(results).toHaveLength(samples.length);
    for (const { name, read, expected, left } of results)
      expect({ read, left }, name).toEqual({ read: expected, left: 0 });
  });
});

describe.runIf(FLINK_VERSIONS.length === 2)('the move to Flink 2', () => {
  const job: JobDescription = {
    operators: [
      {
        uid: 'club',
        key: 'String',
        parallelism: 1,
        states: [
          { name: 'member', kind: 'value', type: 'club.Member' },
          { name: 'wallet', kind: 'value', type: 'club.Wallet' },
          { name: 'coupons', kind: 'list', type: 'club.Coupon' },
          { name: 'tags', kind: 'value', type: 'ArrayList<String>' },
        ],
      },
    ],
  };
  const written = lines(readFileSync(club('written.jsonl'), 'utf8'));
  const saved = join(scratch('kryo'), 'saved');
  const migrate = ['migrate', saved, '--flink', '2.2', '--classes', club('new'), '--plan', club('plan.json')];
  beforeAll(() => succeed('1.20', [{ job, classes: club('old'), write: written, save: saved }]).then(() => {}));

  test('is refused without the old classes', async () => {
    const { status, stderr } = await cli(...migrate, '--out', join(scratch('kryo'), 'refused'));
    expect(status).toBe(1);
    expect(stderr).toContain('--old-classes');
  });

  test('collections leave Kryo, a class becomes a POJO, and the rest goes to Kryo 5', async () => {
    const out = join(scratch('kryo'), 'migrated');
    await cliOutput(...migrate, '--old-classes', club('old'), '--out', out);
    const outcomes = await succeed(
      '2.2',
      (['heap', 'rocksdb'] as const).map((backend) => ({
        job: { ...job, backend },
        classes: club('new'),
        restore: out,
      })),
    );
    for (const { entries, verdicts } of outcomes) {
      expect(values(entries)).toEqual(values(lines(readFileSync(club('migrated.jsonl'), 'utf8'))));
      expect(verdicts.map(({ verdict }) => verdict)).toEqual(['as-is', 'as-is', 'as-is', 'as-is']);
    }
  });
});
