import { parquetMetadata, parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { exported, openCase } from '../../../../e2e/support/query.ts';
import { unwatched } from '../../io/progress.ts';
import { asArray } from '../../model/value.ts';
import { scanStates } from '../../savepoint/scan.ts';
import { selectStates } from '../../savepoint/select.ts';
import { csvCell } from './export-data.ts';
import { parquetWriter } from './parquet.ts';
import { portionsOf } from './portions.ts';

const { savepoint, entries } = await openCase('savepoints/2.2-shop-rocksdb-compressed');
const entriesOf = (state) => entries.filter((entry) => entry.state === state);

const parquetRows = async (state, filter = {}) =>
  parquetReadObjects({ file: new Uint8Array((await exported(savepoint, { state }, filter, 'parquet')).bytes).buffer });

test.each([
  ['=1+1', "'=1+1"],
  ['@SUM(A1)', "'@SUM(A1)"],
  ['-2+3', "'-2+3"],
  [' +1', "' +1"],
  ['\tx', `"'\tx"`],
  ['a;=1', '"a;=1"'],
  ['-12.50', '-12.50'],
  [-3, '-3'],
  [-9223372036854775808n, '-9223372036854775808'],
  ['say "a,b"\n', '"say ""a,b""\n"'],
  ['', '""'],
  [null, ''],
])('the CSV cell of %o', (cell, text) => expect(csvCell(cell)).toBe(text));

test('CSV has a column for each field and a row for each element', async () => {
  const [header, ...rows] = (await exported(savepoint, { state: 'cart' }, {}, 'csv')).text.trimEnd().split('\r\n');
  expect(header).toBe('key,element,price,quantity,sku,_other');
  const wanted = entriesOf('cart').flatMap(({ key, value }) =>
    value.map(({ price, quantity, sku }, at) => [key, at, price, quantity, sku, ''].join()),
  );
  expect(rows.sort()).toEqual(wanted.sort());
});

test('Parquet has typed columns and exact longs', async () => {
  const rows = new Map((await parquetRows('profile')).map((row) => [row.key, row]));
  expect(rows.size).toBe(entriesOf('profile').length);
  for (const { key, value } of entriesOf('profile')) {
    const { age, active, accountNumber, balance } = value;
    expect(rows.get(key)).toMatchObject({ age, active, accountNumber: BigInt(accountNumber), balance });
    expect(JSON.parse(rows.get(key).address)).toEqual(value.address);
  }
  expect(await parquetRows('profile', { where: 'age > 40000' })).toEqual([]);
});

test('what has no column is kept in _other', async () => {
  const codes = (await parquetRows('payments')).flatMap(({ _other }) => JSON.parse(_other)?.value?.code ?? []);
  const wanted = entriesOf('payments').flatMap(({ value }) => value.flatMap((payment) => payment.code ?? []));
  expect(wanted.length).toBeGreaterThan(0);
  expect(codes.sort()).toEqual(wanted.sort());
});

test('Parquet leaves in row groups, before its end', async () => {
  const writer = parquetWriter([{ name: 'n', type: 'INT32' }]);
  const early = await writer.write(Array.from({ length: 250_001 }, (_, n) => [n]));
  const late = await writer.finish();
  const file = new Uint8Array(Buffer.concat([early, late])).buffer;
  expect(early.length).toBeGreaterThan(late.length);
  expect(parquetMetadata(file).row_groups).toHaveLength(2);
  expect(await parquetReadObjects({ file, rowStart: 249_999 })).toEqual([{ n: 249_999 }, { n: 250_000 }]);
});

test('a table takes one state', async () => {
  await expect(exported(savepoint, {}, {}, 'csv')).rejects.toThrow('holds one state');
});

test('a list that comes in portions keeps every element in its place', async () => {
  const lists = new Map(entriesOf('cart').map(({ key }) => [key, []]));
  const options = { progress: unwatched, label: '', onProblem: ({ message }) => expect.fail(message) };
  for await (const [{ codec }, batch] of scanStates(savepoint, selectStates(savepoint, { state: 'cart' }), options)) {
    for await (const portions of portionsOf(codec, batch, {}, 30)) {
      for (const { entry, firstElement } of portions) {
        expect(entry.value.length).toBeLessThan(3);
        expect(firstElement).toBe(lists.get(entry.key).length);
        lists.get(entry.key).push(...asArray(entry.value));
      }
    }
  }
  expect(lists).toEqual(new Map(entriesOf('cart').map(({ key, value }) => [key, value])));
});
