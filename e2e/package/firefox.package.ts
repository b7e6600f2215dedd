import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect as expectPage, firefox } from '@playwright/test';
import { expect, test } from 'vitest';
import { button, enter, fieldRows, verdict } from '../app/drafting.ts';
import { exportToZip, showExport } from '../app/exporting.ts';
import { openTab, treeRow } from '../app/support.ts';
import { fixture } from '../support/fixtures.ts';
import { comparable } from '../support/json-lines.ts';
import { CLI, cli, PROJECT, scratch, whileServing } from './support.ts';

const DOGS = fixture('evolution/int-to-long');
const timeout = 120_000;

const executablePath = [
  process.env.FIREFOX_BIN,
  ...['firefox-esr', 'firefox'].flatMap((name) => process.env.PATH!.split(delimiter).map((path) => join(path, name))),
].find((path) => path && existsSync(path));

test('in Firefox, an int becomes a long and is exported as a zip', async ({ onTestFinished }) => {
  expect(executablePath, 'Install Firefox, or name it in FIREFOX_BIN.').toBeDefined();
  // This channel drives a stock Firefox over WebDriver BiDi.
  const browser = await firefox.launch({ channel: 'moz-firefox', executablePath: executablePath! });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(timeout);
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  const zip = join(scratch(), 'out.zip');

  await whileServing(PROJECT, [process.execPath, CLI, '--port', '0'], async (url) => {
    await page.goto(url);
    const chooser = page.waitForEvent('filechooser');
    await button(page, 'Choose files').click();
    await (await chooser).setFiles(join(DOGS, 'savepoint-2.2.0/_metadata'));
    await treeRow(page, 'dog').first().click();
    await openTab(page, 'What if');
    await enter(page, 'Type of age', 'long');
    await button(fieldRows(page, 'age'), 'Convert it').click();
    await expectPage(verdict(page)).toHaveText('Restores once exported', { timeout });
    await showExport(page);
    await exportToZip(page, zip);
  });

  expect(errors).toEqual([]);
  expect(comparable(cli('dump', zip).stdout)).toEqual(comparable(readFileSync(`${DOGS}/expected-plan.jsonl`, 'utf8')));
  expect(cli('inspect', zip).stdout).toContain('age: long');
});
