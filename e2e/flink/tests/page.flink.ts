import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { fixture } from '../../support/fixtures.ts';
import { cliOutput, comparable, compileClasses, FLINK_VERSIONS, runJava, scratch, succeed } from '../support/index.ts';
import { exportsOfPage } from '../support/page.ts';

const BACKENDS = ['heap', 'rocksdb'] as const;
const expected = (path: string) => comparable(readFileSync(fixture(path), 'utf8'));

describe.each(FLINK_VERSIONS)('Flink %s restores what the page exports', (version) => {
  let exports: string;

  beforeAll(async () => {
    exports = await exportsOfPage('what-if-exports', `Flink ${version}`);
  });

  test('an int that became a long', async () => {
    const operators = [
      { uid: 'dog-operator', key: 'String', states: [{ name: 'dog', kind: 'value' as const, type: 'com.acme.Dog' }] },
    ];
    const [classes, restore] = [fixture('evolution/int-to-long/new'), join(exports, `dogs-${version}`)];
    const results = await succeed(
      version,
      BACKENDS.map((backend) => ({ job: { backend, operators }, classes, restore })),
    );
    expect(results).toHaveLength(BACKENDS.length);
    for (const { entries, verdicts } of results) {
      expect(verdicts).toMatchObject([{ verdict: 'as-is' }]);
      expect(comparable(entries)).toEqual(expected('evolution/int-to-long/expected-plan.jsonl'));
    }
  });

  test('Avro records with a field added, one removed and an int promoted', async () => {
    const generated = scratch('generated');
    await runJava(version, 'avro.Generate', [fixture('avro/new/Order.avsc'), generated]);
    const classpath = [await compileClasses(version, generated, fixture('avro/new'))];
    const runs = BACKENDS.map((backend) => [backend, join(exports, `orders-${version}`), scratch('saved')] as const);
    const held = await runJava(version, 'avro.Orders', [fixture('avro'), ...runs.flat()], { classpath });
    for (const line of held.trim().split('\n')) expect(line).toMatch(/"channel": ?"web"/);
    for (const [, , saved] of runs)
      expect(comparable(await cliOutput('dump', saved))).toEqual(expected('avro/expected-new.jsonl'));
  });
});
