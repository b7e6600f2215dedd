import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { launch } from 'puppeteer-core';
import { expect, test } from 'vitest';
import { fixture } from '../support/fixtures.ts';
import { comparable } from '../support/json-lines.ts';
import { CLI, cli, PROJECT, scratch, whileServing } from './support.ts';

// Playwright needs its own build of Firefox. Puppeteer drives the stock one.

const DOGS = fixture('evolution/int-to-long');
const timeout = 90_000;

const executablePath = [
  process.env.FIREFOX_BIN,
  ...['firefox-esr', 'firefox'].flatMap((name) => process.env.PATH!.split(delimiter).map((path) => join(path, name))),
].find((path) => path && existsSync(path));

test('in Firefox, an int becomes a long and is exported as a zip', async ({ onTestFinished }) => {
  expect(executablePath, 'Install Firefox, or name it in FIREFOX_BIN.').toBeDefined();
  const downloads = scratch();
  const browser = await launch({
    browser: 'firefox',
    executablePath: executablePath!,
    timeout,
    defaultViewport: { width: 1440, height: 900 },
    extraPrefsFirefox: { 'browser.download.folderList': 2, 'browser.download.dir': downloads },
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(timeout);
  const errors: unknown[] = [];
  page.on('pageerror', (error) => errors.push(error));
  const click = (role: string, name: string) =>
    page
      .locator(
        `::-p-xpath(//*[self::${role} or @role="${role}"][normalize-space()="${name}" or @aria-label="${name}"])`,
      )
      .click();

  await whileServing(PROJECT, [process.execPath, CLI, '--port', '0'], async (url) => {
    await page.goto(url);
    // A headless browser has no picker, so the app's input is put into the page, where it can be given a file.
    await page.evaluate('HTMLInputElement.prototype.click = function () { document.body.append(this); }; undefined');
    await click('button', 'Choose files');
    const input = await page.waitForSelector('input[type=file]');
    await input!.uploadFile(join(DOGS, 'savepoint-2.2.0/_metadata'));
    await click('row', 'dog');
    await click('tab', 'What if');
    await page.locator('[aria-label="Type of age"]').click({ count: 3 });
    await page.keyboard.type('long\n');
    await click('button', 'Convert it');
    await page.locator('::-p-text(Restores once exported)').wait();
    await click('button', 'Export');
    await click('button', 'Download as a zip');
    // Until a download is whole, a partial file lies beside it.
    await expect.poll(() => readdirSync(downloads), { timeout }).toEqual([expect.stringMatching(/\.zip$/)]);
  });

  const zip = join(downloads, readdirSync(downloads)[0]!);
  expect(errors).toEqual([]);
  expect(comparable(cli('dump', zip).stdout)).toEqual(comparable(readFileSync(`${DOGS}/expected-plan.jsonl`, 'utf8')));
  expect(cli('inspect', zip).stdout).toContain('age: long');
});
