import { expect, test } from 'vitest';
import { expectColumnsFilter, expectConditionsAgree, expectValuesConform } from '../../../../e2e/support/conditions.ts';
import { expectedLines, fixture, openFolder } from '../../../../e2e/support/fixtures.ts';

const WITH_CONTENTS = ['savepoints/1.20-shop-inline', 'savepoints/2.2-shop-rocksdb-compressed'];

test.each(WITH_CONTENTS)('in %s, conditions pick what a plain reference picks from the true contents', async (name) => {
  const savepoint = await openFolder(fixture(`${name}/savepoint`));
  expect(await expectConditionsAgree(savepoint, expectedLines(fixture(name)), 15)).toBeGreaterThan(100);
});

test.each([
  'savepoints/1.20-shop-inline/savepoint',
  'operators/sql-orders-2.2',
  'operators/kafka-1.20',
  'avro/savepoint-2.2',
])('in %s, every value is of its type, and every column is filtered as it is shown', async (path) => {
  const savepoint = await openFolder(fixture(path));
  expect(await expectValuesConform(savepoint)).toBeGreaterThan(0);
  expect(await expectColumnsFilter(savepoint)).toBeGreaterThan(0);
});
