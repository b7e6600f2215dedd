import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { toHex } from '../../io/text.ts';
import { keyBytes, valueBytes } from '../../savepoint/batch-builder.ts';
import { entryCount, type StateReader } from '../../savepoint/part.ts';
import { findOperator } from '../../savepoint/select.ts';
import { Regrouping } from './regrouping.ts';

async function entriesOf(readers: StateReader[]) {
  const entries = [];
  for (const reader of readers) {
    for await (const batch of reader.read()) {
      for (let index = 0; index < entryCount(batch); index++) {
        const key = `${reader.states[batch.state]!.name} ${toHex(keyBytes(batch, index))}`;
        entries.push({ key, value: toHex(valueBytes(batch, index)), keyGroup: batch.keyGroup });
      }
    }
  }
  return entries;
}

async function customers(name: string) {
  const operator = findOperator(await openFolder(fixture(`savepoints/${name}/savepoint`)), 'customers');
  const readers = operator.subtasks.map(({ readers }) => readers.managedKeyed!);
  const header = { key: readers[0]!.key!, states: readers[0]!.states };
  const regrouped = (newMax: number) =>
    new Regrouping(readers, header, operator.maxParallelism, newMax, () => () => {}, 500).reader({
      first: 0,
      count: newMax,
    });
  return { readers, regrouped, maxParallelism: operator.maxParallelism };
}

test.each([7, 64, 300, 1024])('small passes into %i key groups keep every entry once', async (newMax) => {
  const { readers, regrouped } = await customers('1.20-shop-inline');
  const contents = async (some) => (await entriesOf(some)).map(({ key, value }) => `${key} ${value}`).sort();
  expect(await contents([regrouped(newMax)])).toEqual(await contents(readers));
});

// Flink ran one job with a max parallelism of 512 and of 128.
test.each([
  ['1.18-shop-rocksdb-compressed', '2.2-shop-rocksdb-compressed'],
  ['2.2-shop-rocksdb-compressed', '1.18-shop-rocksdb-compressed'],
])('each entry of %s lands in the key group that Flink gave it in %s', async (from, to) => {
  const [source, flink] = [await customers(from), await customers(to)];
  const places = async (some) => (await entriesOf(some)).map(({ key, keyGroup }) => `${key} ${keyGroup}`).sort();
  expect(source.maxParallelism).not.toBe(flink.maxParallelism);
  expect(await places([source.regrouped(flink.maxParallelism)])).toEqual(await places(flink.readers));
});
