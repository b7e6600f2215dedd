import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { comparable } from '../../../../e2e/support/json-lines.ts';
import { migrated } from '../../../../e2e/support/migration.ts';
import { openCase } from '../../../../e2e/support/query.ts';
import { unwatched } from '../../io/progress.ts';
import { toJson } from '../../model/value.ts';
import { compareSavepoints } from './diff.ts';
import { changesBetween } from './values.ts';

const compare = (before, after, options = {}) => compareSavepoints(before, after, { progress: unwatched, ...options });
const statesOf = ({ operators }) => operators.flatMap(({ states }) => states);

const DOG = 'evolution/int-to-long';
const dogs = await openFolder(fixture(`${DOG}/savepoint-2.2.0`));
const DOG_OPERATOR = 'dd8c578440f364ae91f6a13afdef87fa';

test.each([48_000_000, 1500])(
  'heap against RocksDB in %i bytes gives the differences of what Flink held',
  async (memoryBytes) => {
    const sides = [
      await openCase('checkpoints/1.20-unaligned-heap'),
      await openCase('checkpoints/1.20-incremental-lz4'),
    ];
    const diff = await compare(sides[0].savepoint, sides[1].savepoint, { memoryBytes });
    expect(diff.outcome).toBe('different');
    for (const name of ['profile', 'cart', 'coupons', 'cents-spent', '_timer_state/event_user-timers']) {
      const [before, after] = sides.map(({ entries }) => {
        const own = entries.filter(({ state }) => state === name);
        return new Map(
          own.map((one) => [
            toJson([one.key, one.mapKey ?? null, one.kind === 'timer' && one.value]),
            comparable([one.line])[0],
          ]),
        );
      });
      const shared = [...before.keys()].filter((key) => after.has(key));
      const changed = shared.filter((key) => before.get(key) !== after.get(key)).length;
      const state = statesOf(diff).find((one) => one.name === name);
      expect({ ...state, unchanged: state.same + state.equal }).toMatchObject({
        added: after.size - shared.length,
        removed: before.size - shared.length,
        changed,
        unchanged: shared.length - changed,
        before: { entries: before.size },
        after: { entries: after.size },
      });
    }
  },
);

test('a checkpoint and its canonical export hold the same state', async () => {
  const { savepoint } = await openCase('checkpoints/1.20-incremental-lz4');
  expect((await compare(savepoint, (await migrated(savepoint)).result)).outcome).toBe('same');
});

test('int to long is equal, not changed', async () => {
  const read = (path) => readFileSync(fixture(`${DOG}/${path}`), 'utf8');
  const { result } = await migrated(dogs, JSON.parse(read('plan.json')), { 'Dog.java': read('new/Dog.java') });
  const diff = await compare(dogs, result);
  expect(diff.outcome).toBe('equal');
  expect(statesOf(diff).find(({ name }) => name === 'dog')).toMatchObject({
    equal: 4,
    changed: 0,
    schema: [{ path: 'value.age', before: 'int', after: 'long' }],
  });
});

test('a corrected field is named', async () => {
  const states = [{ operator: DOG_OPERATOR, state: 'dog', set: [{ key: 'k1', field: 'age', value: 4 }] }];
  const dog = statesOf(await compare(dogs, (await migrated(dogs, { states })).result)).find(
    ({ name }) => name === 'dog',
  );
  expect(dog).toMatchObject({ same: 3, changed: 1, changedFields: new Map([['age', 1]]) });
  expect(dog.samples).toMatchObject([
    { key: 'k1', fields: [{ path: 'age', before: { text: '3' }, after: { text: '4' } }] },
  ]);
});

test('an operator with a new uid and max parallelism can be paired', async () => {
  const { result } = await migrated(dogs, { operators: [{ from: DOG_OPERATOR, to: 'kennel', maxParallelism: 7 }] });
  expect((await compare(dogs, result)).outcome).toBe('different');
  const paired = await compare(dogs, result, { pairs: [[DOG_OPERATOR, 'kennel']], memoryBytes: 300 });
  expect(paired.outcome).toBe('equal');
  expect(statesOf(paired).find(({ name }) => name === 'dog').same).toBe(4);
});

test.each([
  [3, 3n, 0],
  [2 ** 53, 2n ** 53n + 1n, 1],
  [0, -0, 1],
  [3, '3', 1],
  [{ a: null }, {}, 1],
  [[1, 2], [2, 1, 0], 3],
])('%o against %o', (before, after, count) => expect(changesBetween(before, after, 10)).toHaveLength(count));
