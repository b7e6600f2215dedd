import { describe, expect, test } from 'vitest';
import { builtInRegistry } from '../../../e2e/support/families.ts';
import { LIST, MAP } from '../families/basic/collections.ts';
import { INT, LONG } from '../families/basic/primitives.ts';
import { STRING } from '../families/basic/string.ts';
import { TUPLE } from '../families/basic/tuple.ts';
import { VOID_NAMESPACE } from '../families/basic/windows.ts';
import { PojoSnapshot } from '../families/pojo/snapshot.ts';
import { defineComposite } from '../families/shared/composite.ts';
import { writeVersionedSnapshot } from '../families/shared/envelope.ts';
import { UnknownSnapshot } from '../families/shared/unknown.ts';
import { ByteReader } from '../io/reader.ts';
import { bytesOf } from '../io/writer.ts';
import { type TypeSerializerSnapshot, walkSnapshots } from '../model/snapshot.ts';
import { readKeyedHeader, readOperatorHeader, writeKeyedHeader, writeOperatorHeader } from './header.ts';
import { ROLE, type StateInfo } from './state-info.ts';

const registry = builtInRegistry();
const reader = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'header', offset: 0 });
const custom = (...body: number[]) => new UnknownSnapshot('com.acme.Custom', 1, Uint8Array.from(body));
const tuple = (...fields: TypeSerializerSnapshot[]) => TUPLE.create(fields, `org.apache.flink.Tuple${fields.length}`);
const boxed = (...nested: TypeSerializerSnapshot[]) =>
  defineComposite({
    className: 'com.acme.Box',
    outerVersion: 1,
    labels: String,
    describe: () => ({ type: 'Box' }),
    serializer: ([first]) => first!,
  }).create(nested);
const dog = (snapshot: TypeSerializerSnapshot) =>
  new PojoSnapshot('com.acme.Dog', [{ name: 'tag', declaringClass: 'com.acme.Dog', snapshot }]);

const keyedStates = (values: readonly TypeSerializerSnapshot[]): StateInfo[] =>
  values.map((value, index) => ({
    name: `state${index}`,
    kind: 'value',
    backendType: 0,
    options: new Map([['KEYED_STATE_TYPE', 'VALUE']]),
    serializers: new Map([
      [ROLE.namespace, VOID_NAMESPACE],
      [ROLE.value, value],
    ]),
  }));
const keyed = (key: TypeSerializerSnapshot, ...values: TypeSerializerSnapshot[]) =>
  bytesOf((out) => writeKeyedHeader(out, key, keyedStates(values)));
const classes = (snapshot: TypeSerializerSnapshot) => [...walkSnapshots(snapshot)].map(({ className }) => className);

describe('an unknown snapshot is cut out exactly', () => {
  test.each([
    ['with no body', STRING, [custom(), INT]],
    ['as the last of all', STRING, [INT, custom(1, 2, 0, 0)]],
    ['whose last bytes look like the length of a name', STRING, [custom(0, 0, 0, 8), INT]],
    ['as the key, where later bytes look like counts of states', custom(7), [INT, INT, INT, INT, dog(INT)]],
    ['before a list', STRING, [MAP.create([custom(9), LIST.create([STRING])]), INT]],
    ['within another', STRING, [tuple(boxed(custom(), LONG), INT), INT]],
    ['within the field of a POJO', STRING, [dog(LIST.create([custom(1)]))]],
    ['24 times in a tuple', STRING, [tuple(...Array.from({ length: 24 }, () => custom(5))), INT]],
    ['in each of 200 states', STRING, Array.from({ length: 200 }, () => custom(5))],
  ])('%s', (_, key, values) => {
    const bytes = keyed(key, ...values);
    const header = readKeyedHeader(reader(bytes), registry);
    expect(header.unreadable).toBeUndefined();
    expect(header.states.map(({ serializers }) => classes(serializers.get(ROLE.value)!))).toEqual(values.map(classes));
    expect(bytesOf((out) => writeKeyedHeader(out, header.key!, header.states))).toEqual(bytes);
  });

  test('before broadcast states, given how many states there are', () => {
    const [list, broadcast] = keyedStates([custom(1), dog(INT)]);
    const states: StateInfo[] = [
      { ...list!, kind: 'union', backendType: 1 },
      { ...broadcast!, kind: 'broadcast', backendType: 2 },
    ];
    const bytes = bytesOf((out) => writeOperatorHeader(out, states));
    expect(readOperatorHeader(reader(bytes), registry, 2).states).toHaveLength(2);
  });
});

test('known snapshots within a free-form body are shown', () => {
  const body = [1, 2, ...bytesOf((out) => writeVersionedSnapshot(out, LONG)), 3];
  const [state] = readKeyedHeader(reader(keyed(STRING, custom(...body))), registry).states;
  expect(classes(state!.serializers.get(ROLE.value)!)).toEqual(['com.acme.Custom', LONG.className]);
});

test('where two ends are possible, only the states before are read', () => {
  const embedding = custom(...bytesOf((out) => writeVersionedSnapshot(out, custom())));
  const header = readKeyedHeader(reader(keyed(STRING, custom(), tuple(embedding, INT), INT)), registry);
  expect(header.states.map(({ name }) => name)).toEqual(['state0']);
  expect(header.unreadable?.message).toMatch(/after state0 cannot be read.*com\.acme\.Custom.*more than one place/);
});

test('damage after an unknown snapshot is not passed over', () => {
  const header = readKeyedHeader(reader(keyed(STRING, INT, custom(), INT).slice(0, -1)), registry);
  expect(header.states).toHaveLength(1);
  expect(header.unreadable?.message).toMatch(/from no place/);
});

test('a snapshot in the form of Flink 1.7 says how to upgrade', () => {
  const name = 'org.apache.flink.api.common.typeutils.ParameterlessTypeSerializerConfig';
  const bytes = keyed(new UnknownSnapshot(name, 0x7a53c4f0, Uint8Array.of(1, 2)), INT);
  expect(() => readKeyedHeader(reader(bytes), registry)).toThrow(/Flink 1\.7 or older.*To upgrade/);
});
