import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cliOutput, FLINK_VERSIONS, runJava, scratch } from '../support/index.ts';

/** Only the connector of Flink 1 has the older consumer, and only that of Flink 2 stores offsets in its enumerator. */
const BY_VERSION = {
  '1.20': {
    rules: [
      { operator: 'consumer', topic: 'clicks', partition: 0, offset: 100 },
      { operator: 'consumer', topic: 'clicks', partition: 1, offset: 'earliest' },
      { operator: 'consumer', topic: 'views', remove: true },
    ],
    restored: ['consumer clicks-0 after 99', 'consumer clicks-1 earliest', 'enumerator returns-0 waits'],
  },
  '2.2': {
    rules: [{ operator: 'source', topic: 'returns', offset: 77 }],
    restored: ['enumerator returns-0 waits at 77'],
  },
};

describe.each(FLINK_VERSIONS)('Flink %s', (version) => {
  test("hands edited offsets to the Kafka connector's serializers", async () => {
    const folder = scratch();
    const [saved, exported, plan] = ['saved', 'exported', 'plan.json'].map((name) => join(folder, name));
    await runJava(version, 'kafka.Offsets', ['save', saved]);
    const kafka = [
      { operator: 'source', topic: 'orders', partition: 0, offset: 'committed' },
      { operator: 'source', topic: 'orders', partition: 2, offset: 250 },
      { operator: 'source', topic: 'audit', remove: true },
      ...BY_VERSION[version].rules,
    ];
    writeFileSync(plan, JSON.stringify({ version: 1, kafka }));
    await cliOutput('migrate', saved, '--out', exported, '--plan', plan, '--flink', version);

    const restored = await runJava(version, 'kafka.Offsets', ['resume', exported]);
    expect(restored.trimEnd().split('\n')).toEqual(
      [
        ...['orders-0', 'orders-1', 'orders-2'].map((partition) => `enumerator ${partition}`),
        'reader orders-0 -3',
        'reader orders-1 9007199254740993',
        'reader orders-2 250 to 500',
        ...BY_VERSION[version].restored,
      ].sort(),
    );
  });
});
