import { describe, expect, test } from 'vitest';
import { sample as flinkSample } from '../../../../e2e/support/flink-values.ts';
import { readerOf, sample as kryoSample, zoo } from '../../../../e2e/support/kryo-samples.ts';
import { madeState } from '../../../../e2e/support/made-state.ts';
import { unwatched } from '../../io/progress.ts';
import { LIST, MAP, SET } from '../../families/basic/collections.ts';
import { INT } from '../../families/basic/primitives.ts';
import { STRING } from '../../families/basic/string.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { findingUnordered, isSetOrMap } from '../../model/unordered.ts';
import { VOID_NAMESPACE } from '../../families/basic/windows.ts';
import { compareSavepoints } from './diff.ts';

async function compared(before, after) {
  const { operators, outcome } = await compareSavepoints(before, after, { progress: unwatched });
  return { outcome, ...operators[0].states[0] };
}

const keyed = (value, held) =>
  madeState('value', { key: STRING, namespace: VOID_NAMESPACE, value }, [{ key: 'k', namespace: null, value: held }]);
const pairs = (text) => text.split(' ').map(([key, value]) => [key, Number(value)]);
const [map, set, list] = [MAP.create([STRING, INT]), SET.create([INT]), LIST.create([INT])];

test.each([
  ['map', map, pairs('a1 b2'), pairs('b2 a1'), 'equal'],
  ['set', set, [1, 2], [2, 1], 'equal'],
  ['set of sets', SET.create([set]), [[1, 2], [3]], [[3], [2, 1]], 'equal'],
  ['list', list, [1, 2], [2, 1], 'different'],
  ['set of lists', SET.create([list]), [[1, 2]], [[2, 1]], 'different'],
  ['map with its values swapped', map, pairs('a1 b2'), pairs('b1 a2'), 'different'],
])('a reordered %s', async (_, type, before, after, outcome) => {
  expect((await compared(keyed(type, before), keyed(type, after))).outcome).toBe(outcome);
  const [old, next] = [before, after].map((value) => madeState('operator-list', { value: type }, [{ value }]));
  expect((await compared(old, next)).outcome).toBe(outcome);
});

test('a reordered map shows only what changed in it', async () => {
  const { samples } = await compared(keyed(map, pairs('a1 b2 c3')), keyed(map, pairs('c4 a1')));
  expect(samples[0].fields).toMatchObject([
    { path: '0.1', before: { text: '3' }, after: { text: '4' } },
    { path: '1', after: undefined },
  ]);
});

describe('sets and maps that Flink wrote are told from lists', () => {
  function areUnordered(serializer, bytes) {
    const found = new Set();
    const value = findingUnordered(found, () => serializer.read(readerOf(bytes)));
    return {
      whole: found.has(value),
      parts: value.filter?.((part) => part?.length > 1).map((part) => found.has(part)),
    };
  }

  test.each([1, 2])('under the Kryo of Flink %i', (flinkMajor) => {
    for (const name of ['lists', 'sets', 'maps']) {
      const { snapshot, bytes } = kryoSample(flinkMajor, name);
      const { whole, parts } = areUnordered(restoreSerializer(snapshot, { flinkMajor, classes: zoo }), bytes);
      expect([whole, ...new Set(parts)]).toEqual([false, name !== 'lists']);
    }
  });

  test.each([
    ['map', true],
    ['null-aware map', true],
    ['array', false],
  ])('in the %s of SQL', (name, expected) => {
    const { serializer, bytes } = flinkSample(name);
    expect(areUnordered(serializer, bytes).whole).toBe(expected);
  });

  test('by their classes', () => {
    const sets = [
      'java.util.ImmutableCollections$Set12',
      'java.util.Collections$UnmodifiableSet',
      'scala.collection.immutable.Map$Map2',
    ];
    expect(sets.filter(isSetOrMap)).toEqual(sets);
    expect(['java.util.HashMap$Values', 'java.util.ArrayList', 'com.acme.ResultSet'].filter(isSetOrMap)).toEqual([]);
  });
});

describe('after a rescale, every copy of a broadcast state counts', () => {
  const copies = (...values) =>
    madeState('broadcast', { mapKey: STRING, value: INT }, ...values.map((value) => [{ mapKey: 'limit', value }]));

  test.each([
    [[1, 1], [1, 1, 1], 0],
    [[1, 2], [1, 2, 1], 0],
    [[1, 1], [1, 1, 9], 1],
    [[1, 1, 9], [1, 1], 1],
  ])('%j against %j', async (before, after, changed) => {
    expect(await compared(copies(...before), copies(...after))).toMatchObject({
      changed,
      before: { entries: before.length },
      after: { entries: after.length },
    });
  });
});
