import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readClassFiles } from '../../src/cli/classes.ts';
import { savepointFiles } from '../../src/cli/node-files.ts';
import { openAsGiven } from '../../src/core/api/open.ts';
import { expectColumnsFilter, expectConditionsAgree, expectValuesConform } from '../support/conditions.ts';
import { expectedLines, shared } from '../support/fixtures.ts';

const cases = readdirSync(shared('corpus/savepoints')).filter((name) => /^\d/.test(name));

describe.each(cases)('%s', (name) => {
  const folder = shared(`corpus/savepoints/${name}`);
  const { path } = JSON.parse(readFileSync(`${folder}/case.json`, 'utf8'));
  const open = async () =>
    openAsGiven(await savepointFiles(`${folder}/${path}`), {
      oldClasses: existsSync(`${folder}/classes`) ? readClassFiles([`${folder}/classes`]) : undefined,
    });

  test('every value is of its type', async () => {
    expect(await expectValuesConform(await open())).toBeGreaterThan(0);
  });

  test('every column is filtered by its name and by a value as it is shown', async () => {
    expect(await expectColumnsFilter(await open())).toBeGreaterThan(0);
  });

  test('conditions pick what a plain reference picks from the true contents', async () => {
    expect(await expectConditionsAgree(await open(), expectedLines(folder), 20)).toBeGreaterThan(0);
  });
});
