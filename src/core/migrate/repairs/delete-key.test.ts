import { describe, expect, test } from 'vitest';
import { dump, fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { migrated } from '../../../../e2e/support/migration.ts';
import { BlockedError } from '../refusals.ts';

const entriesOf = async (savepoint) => (await dump(savepoint)).lines.map((line) => JSON.parse(line));
const sorted = (entries) => entries.map((entry) => JSON.stringify(entry)).sort();
const shop = await openFolder(fixture('savepoints/1.20-shop-inline/savepoint'));

describe.each([
  'savepoints/1.20-shop-inline/savepoint',
  'savepoints/2.2-shop-rocksdb-compressed/savepoint',
  'checkpoints/1.20-incremental-lz4/savepoint',
])('in %s', (path) => {
  test('a key leaves every state and timer of its operator, and nothing else does', async () => {
    const savepoint = await openFolder(fixture(path));
    const stored = await entriesOf(savepoint);
    const { operator, key } = stored.find(({ kind }) => kind === 'timer');
    const goes = (entry) => entry.operator === operator && JSON.stringify(entry.key) === JSON.stringify(key);
    expect(new Set(stored.filter(goes).map(({ state }) => state)).size).toBeGreaterThan(1);
    const { result, effects } = await migrated(savepoint, { operators: [{ from: operator, delete: [{ key }] }] });
    expect(sorted(await entriesOf(result))).toEqual(sorted(stored.filter((entry) => !goes(entry))));
    expect(effects).toMatchObject([{ kind: 'loss', count: stored.filter(goes).length }]);
  });
});

test.each([
  ['nobody', /does not have it/],
  [{ id: 1 }, /cannot have/],
])('the key %j is refused', async (key, message) => {
  await expect(migrated(shop, { operators: [{ from: 'customers', delete: [{ key }] }] })).rejects.toThrow(message);
});

test('nothing is deleted while records in flight stay', async () => {
  const savepoint = await openFolder(fixture('checkpoints/1.20-unaligned-heap/savepoint'));
  const { operator, state, key } = (await entriesOf(savepoint)).find((entry) => 'key' in entry);
  for (const plan of [
    { operators: [{ from: operator, delete: [{ key }] }] },
    { states: [{ operator, state, delete: [{ key }] }] },
  ]) {
    const refused = expect(migrated(savepoint, plan)).rejects;
    await refused.toThrow(BlockedError);
    await refused.toThrow(/records in flight/);
  }
});
