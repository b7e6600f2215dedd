import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { toHex } from '../../io/text.ts';
import { keyBytes, valueBytes } from '../../savepoint/batch-builder.ts';
import { entryCount, type StateReader } from '../../savepoint/part.ts';
import { findOperator } from '../../savepoint/select.ts';
import { MigrationLog } from '../log.ts';
import { Regrouping } from './regrouping.ts';

async function entriesOf(reader: StateReader) {
  const entries = [];
  for await (const batch of reader.read()) {
    for (let index = 0; index < entryCount(batch); index++)
      entries.push(
        `${reader.states[batch.state]!.name} ${toHex(keyBytes(batch, index))} ${toHex(valueBytes(batch, index))}`,
      );
  }
  return entries;
}

test.each([7, 64, 300, 1024])('small passes into %i key groups keep every entry once', async (newMax) => {
  const operator = findOperator(await openFolder(fixture('savepoints/1.20-shop-inline/savepoint')), 'customers');
  const sources = operator.subtasks.map(({ readers }) => readers.managedKeyed!);
  const regrouping = new Regrouping(
    sources,
    { key: sources[0]!.key!, states: sources[0]!.states },
    128,
    newMax,
    new MigrationLog(),
    500,
  );
  const stored = (await Promise.all(sources.map(entriesOf))).flat();
  expect((await entriesOf(regrouping.part({ first: 0, count: newMax }))).sort()).toEqual(stored.sort());
});
