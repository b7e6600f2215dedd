import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { unwatched } from '../../src/core/io/progress.ts';
import { compareSavepoints } from '../../src/core/query/diff/diff.ts';
import { lookUp } from '../../src/core/query/lookup.ts';
import { SizeScan } from '../../src/core/query/sizes/sizes.ts';
import { selectStates } from '../../src/core/savepoint/select.ts';
import { expectedLines, openFolder, shared } from '../support/fixtures.ts';

// These cases can be split into entries without the job's classes.
const cases = readdirSync(shared('corpus/savepoints')).filter((name) => /rocksdb|sql|zstd|forst/.test(name));

test.each(cases)('%s: sizes, lookup and comparison agree with what Flink held', async (name) => {
  const folder = shared(`corpus/savepoints/${name}`);
  const { path } = JSON.parse(readFileSync(`${folder}/case.json`, 'utf8'));
  const savepoint = await openFolder(`${folder}/${path}`);
  const held = expectedLines(folder).map((line) => JSON.parse(line));
  const { operators } = await new SizeScan(savepoint, selectStates(savepoint)).run(unwatched);
  for (const { operator, name: state, entries, largestKeys } of operators.flatMap(({ states }) => states)) {
    const own = held.filter((entry) => entry.operator === operator && entry.state === state);
    if (own.length > 0) expect(entries, state).toBe(own.length);
    for (const key of largestKeys.filter(({ text }) => text !== undefined).slice(0, 2)) {
      const { found } = await lookUp(savepoint, selectStates(savepoint, { operator, state }), key.text!, unwatched);
      expect(found, `${state} ${key.text}`).toMatchObject([{ entries: key.entries, keyGroup: key.keyGroup }]);
    }
  }
  expect((await compareSavepoints(savepoint, savepoint, { progress: unwatched })).outcome).toBe('same');
});
