import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'lossless-json';
import { beforeAll, describe, expect, test } from 'vitest';
import type { PlanPatch } from '../../../src/core/plan/merge.ts';
import { operatorIdOf } from '../../../src/core/model/operator-id.ts';
import {
  cliOutput,
  comparable,
  FLINK_VERSIONS,
  type OperatorDescription,
  type Outcome,
  type Run,
  scratch,
  succeed,
  writeSources,
} from '../support/index.ts';

// Flink writes a savepoint, we change it, and Flink restores the result. What it must then hold is stated here from
// what was written, never read from our own export.

interface Line {
  operator: string;
  state: string;
  kind: string;
  key?: any;
  mapKey?: any;
  subtask?: number;
  value: any;
}

const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const sources = (inPackage: string, classes: Record<string, string>) =>
  writeSources(
    Object.fromEntries(
      Object.entries(classes).map(([name, text]) => [
        `${name}.java`,
        `package ${inPackage}; import java.time.*; ${text}`,
      ]),
    ),
  );

const OLD = {
  Size: 'public enum Size { SMALL, MEDIUM, LARGE }',
  Dog: 'public class Dog { public String name; public int age; public Integer chip; public long born; public String legs; public Size size; public Size[] worn; public long visits; }',
  Puppy: 'public class Puppy extends Dog { public float weeks; }',
};
const NEW = {
  Size: 'public enum Size { LARGE, REGULAR, SMALL }',
  Hound:
    'public class Hound { public String nickname; public long age; public int chip; public Instant born; public byte legs; public String size; public Size[] worn; public String country; public int fleas = 2; }',
  Puppy: 'public class Puppy extends Hound { public double weeks; }',
};
const RESCUE: PlanPatch = {
  acceptLoss: ['field-renamed:com.acme.Dog.visits', 'field-renamed:com.acme.Puppy.visits'],
  packages: [{ from: 'com.acme', to: 'org.pets' }],
  classes: [
    { from: 'com.acme.Size', constants: { MEDIUM: 'REGULAR' } },
    { from: 'com.acme.Puppy', fields: [{ field: 'weeks', convert: true }] },
    {
      from: 'com.acme.Dog',
      to: 'org.pets.Hound',
      fields: [
        { field: 'nickname', from: 'name' },
        { field: 'chip', whenNull: -1 },
        { field: 'country', default: 'NL' },
        ...['age', 'born', 'legs', 'size'].map((field) => ({ field, convert: true })),
      ],
    },
  ],
};

const SIZES = ['SMALL', 'MEDIUM', 'LARGE'];
const dog = (n: number) => ({
  ...(n % 4 === 0 && { '@class': 'com.acme.Puppy', weeks: n + 0.5 }),
  name: `dog ${n}`,
  age: n,
  chip: n % 3 === 0 ? null : n,
  born: n * 1000,
  legs: String(n % 5),
  size: SIZES[n % 3],
  worn: [SIZES[n % 2], null],
  visits: n,
});
const resized = (size: string | null) => (size === 'MEDIUM' ? 'REGULAR' : size);
const hound = ({ name, chip, born, legs, size, worn, visits: _lost, ...kept }: any) => ({
  ...kept,
  ...(kept['@class'] && { '@class': 'org.pets.Puppy' }),
  nickname: name,
  chip: chip ?? -1,
  born: new Date(born).toISOString().replace('.000', ''),
  legs: Number(legs),
  size: resized(size),
  worn: worn.map(resized),
  country: 'NL',
  fleas: 2,
});

const kennel = (type: string): OperatorDescription => ({
  uid: 'kennel',
  key: 'String',
  states: [
    { name: 'dog', kind: 'value', type },
    { name: 'litter', kind: 'list', type },
    { name: 'friends', kind: 'map', mapKey: 'Integer', type },
    { name: 'seen', kind: 'list', type: 'Long', ttl: true },
    { name: 'count', kind: 'value', type: 'Integer' },
    { name: 'walks', kind: 'timer' },
    { name: 'waiting', kind: 'operator-list', type },
    { name: 'offsets', kind: 'union', type: 'String' },
    { name: 'champions', kind: 'broadcast', mapKey: 'String', type },
  ],
});
const counter = (uid: string, key: string): OperatorDescription => ({
  uid,
  key,
  states: [{ name: 'count', kind: 'value', type: 'Integer' }],
});
const COUNTERS = [counter('by-long', 'Long'), counter('by-tuple', 'Tuple3<String, Double, Instant>')];

// Far in the future, so that nothing expires while the test runs.
const LATER = 4_000_000_000_000;
const line = (state: string, kind: string, rest: object, operator = 'kennel') =>
  ({ operator, state, kind, ...rest }) as Line;
const WRITTEN: Line[] = [
  ...range(40).flatMap((n) => {
    const key = `key ${n}`;
    return [
      line('dog', 'value', { key, value: dog(n) }),
      line('litter', 'list', { key, value: [dog(n), dog(n + 1)] }),
      line('friends', 'map', { key, mapKey: n, value: dog(n) }),
      line('seen', 'list', { key, value: [n, n + 10].map((value) => ({ value, lastAccess: LATER + value })) }),
      line('count', 'value', { key, value: n }),
      line('_timer_state/event_walks', 'timer', { key, value: LATER + n }),
      line('count', 'value', { key: BigInt(n - 20) * 400000000000000007n, value: n }, 'by-long'),
      line('count', 'value', { key: [key, n / 4, `2024-01-01T00:00:${n + 10}.500Z`], value: n }, 'by-tuple'),
    ];
  }),
  ...range(2).flatMap((subtask) => [
    line('waiting', 'operator-list', { subtask, value: dog(subtask) }),
    ...['shared', `own ${subtask}`, 'shared'].map((value) => line('offsets', 'union', { subtask, value })),
    line('champions', 'broadcast', { subtask, mapKey: 'best', value: dog(4) }),
  ]),
];

interface Case {
  plan: PlanPatch;
  /** What becomes of each written line. */
  expected?: (line: Line) => Line | Line[];
  operators?: OperatorDescription[];
  newClasses?: boolean;
}

const OPERATORS = [kennel('com.acme.Dog'), ...COUNTERS];
const changingState = (name: string, change: object | undefined) =>
  OPERATORS.with(0, {
    ...OPERATORS[0]!,
    states: OPERATORS[0]!.states.flatMap((state) =>
      state.name === name ? (change ? { ...state, ...change } : []) : state,
    ),
  });
const inState = (state: string, change: (line: Line) => Line | Line[]) => (one: Line) =>
  one.operator === 'kennel' && one.state === state ? change(one) : one;
const ruleFor = (state: string, rule: object): PlanPatch => ({ states: [{ operator: 'kennel', state, ...rule }] });
const regrouped = (maxParallelism: number, parallelism: number): Case => ({
  plan: { operators: OPERATORS.map(({ uid }) => ({ from: uid!, maxParallelism })) },
  operators: OPERATORS.map((operator) => ({ ...operator, maxParallelism, parallelism })),
});

const CASES: Record<string, Case> = {
  'schema rescues in every kind of state': {
    plan: RESCUE,
    newClasses: true,
    operators: [kennel('org.pets.Hound'), ...COUNTERS],
    expected: (one) =>
      one.state === 'litter'
        ? { ...one, value: one.value.map(hound) }
        : one.value.name
          ? { ...one, value: hound(one.value) }
          : one,
  },
  'a new uid and a dropped operator': {
    plan: {
      operators: [
        { from: 'kennel', to: 'shelter' },
        { from: 'by-tuple', drop: true },
      ],
    },
    operators: [{ ...OPERATORS[0]!, uid: 'shelter' }, COUNTERS[0]!],
    expected: (one) =>
      one.operator === 'by-tuple' ? [] : one.operator === 'kennel' ? { ...one, operator: 'shelter' } : one,
  },
  'a dropped state': { plan: ruleFor('litter', { drop: true }), expected: inState('litter', () => []) },
  'a renamed state': {
    plan: ruleFor('dog', { to: 'pet' }),
    operators: changingState('dog', { name: 'pet' }),
    expected: inState('dog', (one) => ({ ...one, state: 'pet' })),
  },
  'entries deleted by key and by condition': {
    plan: ruleFor('dog', { delete: [{ key: 'key 1' }, { where: [{ field: 'age', is: '>=', value: 9 }] }] }),
    expected: inState('dog', (one) => (one.key === 'key 1' || one.value.age >= 9 ? [] : one)),
  },
  'a key deleted from every state and timer': {
    plan: {
      operators: [
        { from: 'kennel', delete: [{ key: 'key 1' }, { key: 'key 17' }] },
        { from: 'by-tuple', delete: [{ key: ['key 2', 0.5, '2024-01-01T00:00:12.5Z'] }] },
      ],
    },
    expected: (one) => (one.key === 'key 1' || one.key === 'key 17' || one.key?.[0] === 'key 2' ? [] : one),
  },
  'elements deleted by age': {
    plan: ruleFor('seen', { delete: [{ lastAccessBefore: LATER + 25 }] }),
    expected: inState('seen', (one) => {
      const value = one.value.filter((element: any) => element.value >= 25);
      return value.length > 0 ? { ...one, value } : [];
    }),
  },
  'a corrected value': {
    plan: ruleFor('friends', { set: [{ key: 'key 3', mapKey: 3, field: 'chip', value: 77 }] }),
    expected: inState('friends', (one) => (one.key === 'key 3' ? { ...one, value: { ...one.value, chip: 77 } } : one)),
  },
  'TTL added to a state of another type': {
    plan: ruleFor('count', { ttl: true, lastAccess: LATER, type: 'Long', convert: true }),
    operators: changingState('count', { ttl: true, type: 'Long' }),
    expected: inState('count', (one) => ({ ...one, value: { value: one.value, lastAccess: LATER } })),
  },
  'TTL removed': {
    plan: { ...ruleFor('seen', { ttl: false }), acceptLoss: ['all'] },
    operators: changingState('seen', { ttl: false }),
    expected: inState('seen', (one) => ({ ...one, value: one.value.map((element: any) => element.value) })),
  },
  'a higher max parallelism, at another parallelism': regrouped(720, 3),
  'a lower max parallelism': regrouped(10, 2),
  'repeated union elements removed': { plan: ruleFor('offsets', { distinct: true }) },
};

/** A restore spreads operator state over the subtasks anew, so it is compared as a set, without them. */
function spread(lines: readonly string[]): string[] {
  const isOperatorState = (text: string) => text.includes('"subtask"');
  const elements = comparable(lines.filter(isOperatorState).map((text) => text.replace(/"subtask":\d+,/, '')));
  return [...comparable(lines.filter((text) => !isOperatorState(text))), ...new Set(elements)];
}

describe.each(FLINK_VERSIONS)('Flink %s restores', (version) => {
  const outcomes = new Map<string, Outcome>();

  beforeAll(async () => {
    const [folder, before, after] = [scratch(), sources('com.acme', OLD), sources('org.pets', NEW)];
    const stored = join(folder, 'stored');
    await succeed(version, [
      {
        job: { backend: 'rocksdb', compressed: true, operators: OPERATORS },
        classes: before,
        write: WRITTEN,
        save: stored,
        read: false,
      },
    ]);
    const runs: Run[] = [];
    for (const [index, { plan, operators = OPERATORS, newClasses }] of Object.values(CASES).entries()) {
      const [planFile, restore] = [join(folder, `${index}.json`), join(folder, String(index))];
      writeFileSync(planFile, stringify({ version: 1, ...plan })!);
      await cliOutput(
        'migrate',
        stored,
        '--plan',
        planFile,
        '--out',
        restore,
        '--flink',
        version,
        ...(newClasses ? ['--classes', after, '--old-classes', before] : []),
      );
      const backend = (index + Number(version === '2.2')) % 2 === 0 ? 'heap' : 'rocksdb';
      runs.push({ job: { backend, operators }, classes: newClasses ? after : before, restore });
    }
    (await succeed(version, runs)).forEach((outcome, index) => outcomes.set(Object.keys(CASES)[index]!, outcome));
  });

  test.each(Object.keys(CASES))('%s', (name) => {
    const { entries, verdicts } = outcomes.get(name)!;
    const expected = WRITTEN.flatMap(CASES[name]!.expected ?? ((one) => one)).map(
      (one) => stringify({ ...one, operator: operatorIdOf(one.operator) })!,
    );
    expect(spread(entries)).toEqual(spread(expected));
    expect(verdicts.filter(({ verdict }) => verdict !== 'as-is' && verdict !== 'reconfigured')).toEqual([]);
  });

  test('each element of a union once', () => {
    const { entries } = outcomes.get('repeated union elements removed')!;
    const held = entries
      .map((text) => JSON.parse(text))
      .filter(({ state, subtask }) => state === 'offsets' && subtask === 0);
    expect(held.map(({ value }) => value).sort()).toEqual(['own 0', 'own 1', 'shared']);
  });
});
