import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fixture } from '../../../../../e2e/support/fixtures.ts';
import { expectQueriesHonoured, openDatabase } from '../../../../../e2e/support/parts.ts';
import { savepointFiles } from '../../../../cli/node-files.ts';
import { ExplorerError } from '../../../io/errors.ts';
import { memorySource, readRange } from '../../../io/source.ts';
import { fromHex } from '../../../io/text.ts';

// Written by RocksDB 8.10 through checkpoints.Databases: deletes, merges, range tombstones and ingested files.
const all = await savepointFiles(fixture('checkpoints/databases.tar.gz'));

describe.each([
  '2-SNAPPY-kxxHash-kTwoLevelIndexSearch',
  '3-NO-kxxHash64-kHashSearch',
  '4-LZ4-kCRC32c-kBinarySearchWithFirstKey',
  '6-ZSTD-kXXH3-kTwoLevelIndexSearch',
])('%s', (format) => {
  const files = all.filter(({ name }) => name.includes(format));

  test("reads as RocksDB's own iterator does", async () => {
    const { reader, problems, expected, lines } = await openDatabase(files);
    expect(problems).toEqual([]);
    expect(await lines()).toEqual(expected);
    await expectQueriesHonoured(reader);
  });

  test('seeks to each key, live or not', async () => {
    const { expected, lines } = await openDatabase(files);
    for (let number = 0; number < 200; number += 3) {
      const keyPrefix = new TextEncoder().encode(String(number).padStart(6, '0'));
      const wanted = expected.filter((line) => fromHex(line.slice(2, 14)).join() === keyPrefix.join());
      expect(await lines({ keyPrefix })).toEqual(wanted);
    }
  });

  test('a changed byte is either found or harmless', async () => {
    const targets = files.filter(({ name }) => /\.sst$|MANIFEST/.test(name));
    const damage = fc.asyncProperty(
      fc.constantFrom(...targets),
      fc.nat(),
      fc.integer({ min: 1, max: 255 }),
      async (target, at, flip) => {
        const bytes = (await readRange(target)).bytes.slice();
        bytes[at % bytes.length]! ^= flip;
        const { expected, lines } = await openDatabase(
          files.map((file) => (file === target ? memorySource(file.name, bytes) : file)),
        );
        const outcome = await lines().catch((error) => error);
        if (outcome instanceof ExplorerError) expect(outcome.message).toContain(target.name);
        else expect(outcome).toEqual(expected);
      },
    );
    await fc.assert(damage, { seed: 6, numRuns: 60 });
  });
});
