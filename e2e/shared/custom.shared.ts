import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadPlugins } from '../../src/cli/classes.ts';
import { describedFamilies } from '../../src/core/families/custom/described.ts';
import { parsePlan } from '../../src/core/plan/text.ts';
import { customLines, example } from '../support/custom.ts';
import { openFolder, shared } from '../support/fixtures.ts';

const cases = readdirSync(shared('corpus/savepoints')).filter((name) => name.includes('-custom-'));
const plan = parsePlan(readFileSync(example('geo-plan.json'), 'utf8'), 'plan');

describe.each(cases)('%s', (name) => {
  test.each([
    ['plugin', () => loadPlugins([example('geo.mjs')])],
    ['plan', async () => describedFamilies(plan.serializers!)],
  ])('the example %s gives the true values', async (_, families) => {
    const { actual, expected } = await customLines(shared(`corpus/savepoints/${name}`), await families());
    expect(actual).toEqual(expected);
  });
});

test.each(['1.6', '1.7'])('a savepoint of Flink %s says how to upgrade it', async (version) => {
  const { problems } = await openFolder(shared(`corpus/public/savepoints/too-old/${version}`));
  expect(problems.map(({ message }) => message)).toEqual([expect.stringMatching(/Flink 1\.7 or older.*To upgrade/)]);
});
