import type { JobDescription, StateDescription } from '../../support/index.ts';

type Declared = Omit<StateDescription, 'name'>;

interface ChangedState {
  name: string;
  old: Declared;
  next: Declared;
  entries: object[];
  /** The values that Flink reads from the export. */
  exported: unknown[];
}

interface Scenario {
  name: string;
  states: ChangedState[];
  classes?: [old: string[], next: string[]];
  /** Absent where no export can keep the entries. */
  plan?: object;
  /** The heap backend takes no savepoint of a null that its serializer refuses, whatever was changed. */
  unsavable?: true;
  /** Flink 1 cannot store such a null in the first place. */
  needsFlink2?: true;
}

export const jobOf = (states: ChangedState[], side: 'old' | 'next', backend: 'heap' | 'rocksdb'): JobDescription => ({
  backend,
  operators: [
    { uid: 'op', key: 'String', parallelism: 1, states: states.map((state) => ({ name: state.name, ...state[side] })) },
  ],
});

const LAST_ACCESS = 1_700_000_000_000;
const LIST = { type: 'List<String>', using: 'Types.LIST(Types.STRING)' };
const MAP = { type: 'Map<String, Long>', using: 'Types.MAP(Types.STRING, Types.LONG)' };

const SWITCHED: [name: string, declared: Declared, value: unknown][] = [
  ['value', { kind: 'value', type: 'Long' }, 7],
  ['list-in-value', { kind: 'value', type: LIST }, ['a']],
  ['map-in-reducing', { kind: 'reducing', type: MAP }, [['a', 1]]],
  ['list-in-list', { kind: 'list', type: LIST }, ['a']],
  ['map-in-map', { kind: 'map', mapKey: 'String', type: MAP }, [['a', 1]]],
  ['null-in-map', { kind: 'map', mapKey: 'String', type: 'String' }, null],
];

function switchTtl(ttl: boolean): Scenario {
  const states = SWITCHED.map(([name, declared, item]): ChangedState => {
    const stored = (isTimed: boolean) => {
      const one = isTimed ? { value: item, lastAccess: LAST_ACCESS } : item;
      return declared.kind === 'list' ? [one] : one;
    };
    return {
      name,
      old: { ...declared, ttl: !ttl },
      next: { ...declared, ttl },
      entries: [{ mapKey: 'm', value: stored(!ttl) }],
      exported: [stored(ttl)],
    };
  });
  const rules = states.map(({ name }) => ({
    operator: 'op',
    state: name,
    ttl,
    ...(ttl && { lastAccess: LAST_ACCESS }),
  }));
  return { name: `TTL is switched ${ttl ? 'on' : 'off'}`, states, plan: { states: rules, acceptLoss: ['all'] } };
}

function unchanged(name: string, declared: Declared, value: unknown, exported = value): ChangedState {
  return { name, old: declared, next: declared, entries: [{ mapKey: 'm', value }], exported: [exported] };
}

const dog = (fields = '') => `public class Dog { public String name; ${fields} }`;
const DOG: Declared = { kind: 'value', type: 'com.acme.Dog' };
const COUNTS: Declared = { kind: 'map', mapKey: 'String', type: 'Long' };
const pug = (type: string) => `public class Pug extends Dog { public ${type} snore; }`;
const rex = { name: 'Rex' };
const rexThePug = { '@class': 'com.acme.Pug', ...rex, snore: 2 };
const WIDEN_SNORE = { classes: [{ from: 'com.acme.Pug', fields: [{ field: 'snore', convert: true }] }] };

export const SCENARIOS: Scenario[] = [
  switchTtl(true),
  switchTtl(false),
  {
    name: 'TTL is switched on for a map of numbers that holds null',
    states: [{ ...unchanged('counts', COUNTS, null), next: { ...COUNTS, ttl: true } }],
    needsFlink2: true,
  },
  {
    name: 'the values of a map that holds null are migrated',
    classes: [[dog()], [dog('public int age;')]],
    states: [
      unchanged('pojo', { kind: 'map', mapKey: 'String', type: 'com.acme.Dog' }, null),
      unchanged('tuple', { kind: 'map', mapKey: 'String', type: 'Tuple1<com.acme.Dog>' }, [rex], [{ ...rex, age: 0 }]),
      unchanged('null-tuple', { kind: 'map', mapKey: 'String', type: 'Tuple1<com.acme.Dog>' }, null),
    ],
    unsavable: true,
    needsFlink2: true,
    plan: {},
  },
  {
    name: 'the class of a removed field hides its constructor',
    classes: [
      [dog('public Toy toy;'), 'public class Toy { public int size; }'],
      [dog(), 'public class Toy { public int size; private Toy() {} }'],
    ],
    states: [unchanged('dog', DOG, { ...rex, toy: { size: 3 } }, rex)],
    plan: {},
  },
  {
    name: 'a number widens in an unregistered subclass',
    classes: [
      [dog(), pug('int')],
      [dog(), pug('long')],
    ],
    states: [unchanged('dog', DOG, rexThePug)],
    plan: WIDEN_SNORE,
  },
  {
    name: 'a number widens in an unregistered subclass, in a state that is migrated',
    classes: [
      [dog(), pug('int')],
      [dog('public int age;'), pug('long')],
    ],
    states: [unchanged('dog', DOG, rexThePug, { ...rexThePug, age: 0 })],
    plan: WIDEN_SNORE,
  },
];
