import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  cli,
  cliOutput,
  FLINK_VERSIONS,
  type JobDescription,
  scratch,
  succeed,
  writeSources,
} from '../support/index.ts';

const dog = (field: string) =>
  writeSources({ 'Dog.java': `package com.acme; public class Dog { public String name; public ${field}; }` });
const job: JobDescription = {
  operators: [{ uid: 'kennel', key: 'String', states: [{ name: 'dog', kind: 'value', type: 'com.acme.Dog' }] }],
};
const AGES = [-2147483648, 7, 2147483647];

test.each(FLINK_VERSIONS)(
  'Flink %s loses an int age that becomes long years, unless the offered fix is taken',
  async (version) => {
    const [folder, before, after] = [scratch(), dog('int age'), dog('long years')];
    const [stored, exported, plan] = ['stored', 'exported', 'plan.json'].map((name) => join(folder, name));
    const write = AGES.map((age) => ({ state: 'dog', key: `key ${age}`, value: { name: 'Rex', age } }));
    await succeed(version, [{ job, classes: before, write, save: stored, read: false }]);

    const checked = await cli('check', stored, '--classes', after, '--json');
    expect(checked.status).toBe(4);
    const [loss] = JSON.parse(checked.stdout).losses;
    expect(loss).toMatchObject({ name: 'field-renamed:com.acme.Dog.age', count: 3 });
    writeFileSync(plan, JSON.stringify({ version: 1, ...loss.mends[0].patch }));
    await cliOutput('migrate', stored, '--classes', after, '--plan', plan, '--out', exported);

    const outcomes = await succeed(version, [
      { job, classes: after, restore: stored },
      { job, classes: after, restore: exported },
      { job: { ...job, backend: 'rocksdb' }, classes: after, restore: exported },
    ]);
    const years = outcomes.map(({ entries }) =>
      entries.map((line) => JSON.parse(line).value.years).sort((left, right) => left - right),
    );
    expect(years).toEqual([[0, 0, 0], AGES, AGES]);
  },
);

test('Flink 2.2 merges the keys of a Map within a value, which check names as a loss', async () => {
  const classes = (fields: string, identity: string) =>
    writeSources({
      'Dog.java': 'package com.acme; public class Dog { public java.util.Map<Tag, Integer> visits; }',
      'Tag.java': `package com.acme; public class Tag { ${fields}
        public boolean equals(Object other) { return toString().equals(other.toString()); }
        public int hashCode() { return toString().hashCode(); }
        public String toString() { return ${identity}; } }`,
    });
  const before = classes('public String town; public int number;', 'town + number');
  const after = classes('public String town;', 'town');
  const stored = join(scratch(), 'stored');
  const write = ['Delft', 'Gouda'].map((town) => ({
    state: 'dog',
    key: town,
    value: {
      visits: [
        [{ town: 'Delft', number: 1 }, 10],
        [{ town, number: 2 }, 20],
      ],
    },
  }));
  const [, restored] = await succeed('2.2', [
    { job, classes: before, write, save: stored, read: false },
    { job, classes: after, restore: stored },
  ]);
  const sizes = restored.entries.map((line) => JSON.parse(line)).map(({ key, value }) => [key, value.visits.length]);
  expect(Object.fromEntries(sizes)).toEqual({ Delft: 1, Gouda: 2 });
  const { status, stdout } = await cli('check', stored, '--classes', after, '--json');
  expect(status).toBe(4);
  expect(JSON.parse(stdout).losses).toMatchObject([{ name: 'map-keys-merge:com.acme.Tag', count: 1 }]);
});
