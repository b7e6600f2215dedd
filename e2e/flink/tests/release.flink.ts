import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { rides, runRides } from '../samples/rides.ts';
import { samplePath } from '../samples/sample.ts';
import { chosen, scratch } from '../support/index.ts';
import { exportsOfPage } from '../support/page.ts';

const STORED = samplePath(rides.id, 'savepoint');

/** The last total that the job printed for each rider, driver and zone. */
function totals(printed: string): Map<string, number> {
  const found = new Map<string, number>();
  for (const [, key, total] of printed.matchAll(/(\S+) (\d+)$/gm))
    found.set(key!, Math.max(found.get(key!) ?? 0, Number(total)));
  return found;
}

describe.each(chosen(rides.writtenBy))('on Flink %s, the sample’s next release', () => {
  test('does not start from the savepoint as it is', async () => {
    await expect(runRides('new', scratch('saved'), STORED)).rejects.toThrow(/Cannot map checkpoint\/savepoint state/);
  });

  test('goes on counting from the export that the page’s fixes give', async () => {
    const exports = await exportsOfPage('job.spec', 'through its fixes');
    const once = totals(await runRides('old', scratch('saved')));
    const twice = totals(await runRides('new', scratch('saved'), join(exports, 'rides')));
    expect(once.size).toBeGreaterThan(200);
    expect(twice).toEqual(new Map([...once].map(([key, total]) => [key, 2 * total])));
  });
});
