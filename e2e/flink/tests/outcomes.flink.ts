import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { cli, judge, scratch, succeed, writeSources } from '../support/index.ts';
import type { JobDescription, Outcome } from '../support/judge.ts';

// Changes whose outcome no comparison of snapshots shows.

interface Change {
  name: string;
  old: string[];
  next: string[];
  values: object[];
  backend?: 'heap';
  using?: string;
  registered?: [old: string[], next: string[]];
  /** What Flink does by itself, and what `check` answers if it cannot tell. */
  restores: boolean;
  answer?: null;
  /** A plan's classes, and the values that Flink then reads from the export. */
  rescue?: [classes: object[], values: object[]];
}

const dog = (fields = '') => `class Dog { public String name; ${fields} }`;
const toy = (fields: string) => `class Toy { ${fields} }`;
const breed = (name: string, fields: string) => `class ${name} extends Dog { ${fields} }`;
const rex = { name: 'Rex' };
const rewritten: Change['rescue'] = [[{ from: 'com.acme.Dog' }], [rex]];

const CHANGES: Change[] = [
  {
    name: 'a removed list, whose element class is deleted',
    old: [dog('public java.util.List<Toy> toys;'), toy('public int size;')],
    next: [dog()],
    values: [{ ...rex, toys: [{ size: 3 }] }],
    restores: false,
    rescue: rewritten,
  },
  {
    name: 'a removed field, in whose class a type changes',
    old: [dog('public Toy toy;'), toy('public int size;')],
    next: [dog(), toy('public String size;')],
    values: [{ ...rex, toy: { size: 3 } }],
    restores: false,
  },
  {
    name: 'a removed field, in whose class a number widens',
    old: [dog('public Toy toy;'), toy('public int size;')],
    next: [dog(), toy('public long size; public int added;')],
    values: [{ ...rex, toy: { size: 3 } }],
    restores: true,
  },
  {
    name: 'a removed field that holds a deleted subclass',
    old: [dog('public Toy toy;'), toy('public int size;'), 'class Ball extends Toy { public int bounce; }'],
    next: [dog(), toy('public int size;')],
    values: [{ ...rex, toy: { '@class': 'com.acme.Ball', size: 3, bounce: 1 } }],
    backend: 'heap',
    restores: false,
  },
  {
    name: 'a record whose constructor refuses the null of a new component',
    old: ['record Dog(String name) {}'],
    next: ['record Dog(String name, String owner) { public Dog { java.util.Objects.requireNonNull(owner); } }'],
    values: [rex],
    restores: false,
    rescue: [[{ from: 'com.acme.Dog', fields: [{ field: 'owner', default: 'Ann' }] }], [{ ...rex, owner: 'Ann' }]],
  },
  {
    name: 'the elements of a list under Kryo get another type',
    old: [dog('public java.util.List<Integer> codes;')],
    next: [dog('public java.util.List<String> codes;')],
    values: [{ ...rex, codes: [1, 2] }],
    restores: true,
    answer: null,
    rescue: [[{ from: 'com.acme.Dog', fields: [{ field: 'codes', convert: true }] }], [{ ...rex, codes: ['1', '2'] }]],
  },
  {
    name: 'a class that Avro reflects holds a BigDecimal',
    old: [dog('public java.math.BigDecimal price; public int age;')],
    next: [dog('public java.math.BigDecimal price; public long age;')],
    using: 'new org.apache.flink.formats.avro.typeutils.AvroSerializer<>(com.acme.Dog.class)',
    values: [{ ...rex, price: '12.50', age: 3 }],
    restores: true,
    rescue: [[], [{ ...rex, price: '12.50', age: 3 }]],
  },
  {
    name: 'a subclass that only values name moves',
    old: [dog(), breed('Pug', 'public int snore;')],
    next: [dog(), breed('Mops', 'public int snore;')],
    values: [{ '@class': 'com.acme.Pug', ...rex, snore: 2 }],
    backend: 'heap',
    restores: false,
    rescue: [[{ from: 'com.acme.Pug', to: 'com.acme.Mops' }], [{ '@class': 'com.acme.Mops', ...rex, snore: 2 }]],
  },
  {
    name: 'a subclass that only values name no longer extends its class',
    old: [dog(), breed('Pug', 'public int snore;')],
    next: [dog(), 'class Pug { public String name; public int snore; }'],
    values: [{ '@class': 'com.acme.Pug', ...rex, snore: 2 }],
    backend: 'heap',
    restores: false,
  },
  {
    name: 'a registered subclass is rewritten into another',
    old: [dog(), breed('Akita', 'public int a;'), breed('Boxer', 'public int b;'), breed('Collie', 'public int c;')],
    next: [dog(), breed('Boxer', 'public int b;'), breed('Collie', 'public int c;')],
    registered: [
      ['com.acme.Akita', 'com.acme.Boxer', 'com.acme.Collie'],
      ['com.acme.Boxer', 'com.acme.Collie'],
    ],
    values: [
      { '@class': 'com.acme.Akita', ...rex, a: 1 },
      { '@class': 'com.acme.Boxer', ...rex, b: 2 },
      { '@class': 'com.acme.Collie', ...rex, c: 3 },
    ],
    restores: false,
    rescue: [
      [{ from: 'com.acme.Akita', to: 'com.acme.Boxer', fields: [{ field: 'b', from: 'a' }] }],
      [
        { '@class': 'com.acme.Boxer', ...rex, b: 1 },
        { '@class': 'com.acme.Boxer', ...rex, b: 2 },
        { '@class': 'com.acme.Collie', ...rex, c: 3 },
      ],
    ],
  },
];

const sources = (classes: string[]) =>
  writeSources(
    Object.fromEntries(
      classes.map((text) => [`${/^\w+ (\w+)/.exec(text)![1]}.java`, `package com.acme; public ${text}`]),
    ),
  );

const jobOf = ({ backend, registered, using }: Change, side: 0 | 1): JobDescription => ({
  backend: backend ?? 'rocksdb',
  registered: registered?.[side] ?? [],
  operators: [
    {
      uid: 'dogs',
      key: 'String',
      parallelism: 1,
      states: [{ name: 'dog', kind: 'value', type: using ? { type: 'com.acme.Dog', using } : 'com.acme.Dog' }],
    },
  ],
});

const valuesOf = ({ entries }: Outcome) =>
  entries
    .map((line) => JSON.parse(line))
    .sort((left, right) => left.key.localeCompare(right.key))
    .map(({ value }) => value);

describe('Flink 1.20', () => {
  const cases = CHANGES.map((change) => {
    const folder = scratch('outcome');
    const [old, next] = [sources(change.old), sources(change.next)];
    const [saved, exported, plan] = ['saved', 'exported', 'plan.json'].map((name) => join(folder, name));
    const flags = ['--old-classes', old, '--classes', next];
    return { change, old, next, saved: saved!, exported: exported!, plan: plan!, flags };
  });
  let outcomes: Outcome[];

  beforeAll(async () => {
    outcomes = await judge(
      '1.20',
      cases.flatMap(({ change, old, next, saved }) => [
        {
          job: jobOf(change, 0),
          classes: old,
          write: change.values.map((value, index) => ({ state: 'dog', key: `k${index}`, value })),
          save: saved,
        },
        { job: jobOf(change, 1), classes: next, restore: saved },
      ]),
    );
  });

  test.each(cases.map((one, index) => [one.change.name, one, index] as const))(
    '%s',
    async (_, { change, saved, flags }, index) => {
      const { failure } = outcomes[2 * index + 1]!;
      expect(outcomes[2 * index]!.failure).toBeNull();
      expect(failure === null, failure?.message).toBe(change.restores);
      const { stdout } = await cli('check', saved, ...flags, '--json');
      expect(JSON.parse(stdout).restores).toBe(change.answer === undefined ? change.restores : change.answer);
    },
  );

  test('the rescues give the planned values', async () => {
    const rescued = cases.filter(({ change }) => change.rescue);
    for (const { change, saved, exported, plan, flags } of rescued) {
      writeFileSync(plan, JSON.stringify({ version: 1, classes: change.rescue![0] }));
      expect(await cli('migrate', saved, ...flags, '--plan', plan, '--out', exported)).toMatchObject({ status: 0 });
    }
    const restored = await succeed(
      '1.20',
      rescued.map(({ change, next, exported }) => ({ job: jobOf(change, 1), classes: next, restore: exported })),
    );
    expect(restored.map(valuesOf)).toEqual(rescued.map(({ change }) => change.rescue![1]));
  });
});
