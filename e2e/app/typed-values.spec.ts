import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { gunzipSync } from 'node:zlib';
import { button, enter, fieldRows, openWhatIf, verdict } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import { CLI, drop, expect, expectAccessible, fixture, openTab, tableRows, test, tree, treeRow } from './support.ts';

const SHOP = fixture('savepoints/2.2-shop-rocksdb-compressed');
const DOGS = fixture('evolution/int-to-long/savepoint-2.2.0');
const DECIMALS = ['12345678901234567.89', '12.50'];

const parsed = (lines: string) =>
  lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const held = parsed(String(gunzipSync(readFileSync(`${SHOP}/expected.jsonl.gz`))));
const inState = (name: string, entries = held) => entries.filter(({ state }) => state === name);
const status = (page: Page) => page.getByRole('main').locator('.status-bar');

async function add(page: Page) {
  await button(page, 'Add to the plan').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

async function exported(page: Page, folder: string) {
  await showExport(page);
  await exportToFolder(page, folder);
  return parsed(dumped(folder));
}

test('the filter knows the types, and what it shows is what a plan deletes', async ({ page }, info) => {
  await drop(page, `${SHOP}/savepoint`);
  await treeRow(page, 'profile').click();
  const condition = page.getByRole('searchbox', { name: 'Condition' });
  await condition.fill('tier != gold');
  await expect(page.getByText('Did you mean "GOLD"?')).toBeVisible();
  await expectAccessible(page);

  const goes = ({ value }) =>
    (value.tier === 'GOLD' ||
      (value.lastSeen !== null && Date.parse(value.lastSeen) < Date.parse('2023-11-14T22:20Z'))) &&
    !(Number(value.balance) === 12.5);
  await condition.fill('(tier in (GOLD) or lastSeen < 2023-11-14T23:20:00+01:00) and not balance = 12.50');
  await expect(status(page)).toHaveText(`${inState('profile').filter(goes).length} matches`);
  await page.getByRole('button', { name: /Delete these/ }).click();
  await expect(page.getByRole('dialog')).toContainText('and not balance = 12.50');
  await add(page);
  const keys = (entries) => entries.map(({ key }) => key).sort();
  expect(keys(inState('profile', await exported(page, info.outputPath('out'))))).toEqual(
    keys(inState('profile').filter((entry) => !goes(entry))),
  );
});

for (const digits of DECIMALS) {
  test(`a decimal is corrected to ${digits}`, async ({ page }, info) => {
    const { key } = inState('profile').find(({ value }) => value.balance !== null && value.balance !== digits);
    await drop(page, `${SHOP}/savepoint`);
    await treeRow(page, 'profile').click();
    await page.getByRole('searchbox', { name: 'Condition' }).fill(`key = "${key}"`);
    await expect(tableRows(page)).toHaveCount(1);
    await tableRows(page).click();
    await button(page, 'Repair').click();
    await page.getByRole('menuitem', { name: 'Correct the selected entry' }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Field').selectOption('balance');
    await dialog.getByLabel('New value').fill('12,50');
    await expect(dialog.getByRole('alert')).toContainText('cannot set balance: "12,50" is not a number');
    await dialog.getByLabel('New value').fill(digits);
    await expect(dialog).toContainText(`Set to ${digits} at`);
    await add(page);
    const entries = inState('profile', await exported(page, info.outputPath('out')));
    expect(entries.find((entry) => entry.key === key).value.balance).toBe(digits);
  });

  test(`the default ${digits} keeps its digits in the kept draft, the saved plan and the export`, async ({
    page,
  }, info) => {
    await openWhatIf(page, DOGS, 'dog');
    await page.getByLabel('Type of a new field').fill('BigDecimal');
    await enter(page, 'Name of a new field', 'fee');
    await button(fieldRows(page, 'fee'), 'Give it a default…').click();
    await page.getByLabel('Default value').fill(digits);
    await add(page);
    await expect(verdict(page)).toHaveText('Restores once exported');

    await page.reload();
    await drop(page, DOGS);
    await expect(page.getByText('Your draft for this savepoint is back.')).toBeVisible();
    await openTab(page, 'Plan');
    const download = page.waitForEvent('download');
    await button(page, 'Save the plan').click();
    await (await download).saveAs(info.outputPath('plan.json'));
    expect(readFileSync(info.outputPath('plan.json'), 'utf8')).toContain(`"default": ${digits}\n`);
    const flags = ['--plan', info.outputPath('plan.json'), '--out', info.outputPath('cli')];
    execFileSync(process.execPath, [CLI, 'migrate', DOGS, ...flags], { stdio: 'pipe' });
    for (const entries of [await exported(page, info.outputPath('page')), parsed(dumped(info.outputPath('cli')))])
      expect(new Set(inState('dog', entries).flatMap(({ value }) => value?.fee ?? []))).toEqual(new Set([digits]));
  });
}

test('a key is found as the table shows it, and a mistyped one is explained', async ({ page }) => {
  await drop(page, `${SHOP}/savepoint`);
  await expect(tree(page)).toBeVisible();
  await page.evaluate(() => (location.hash = ''));
  await openTab(page, 'Key');
  const input = page.getByRole('textbox', { name: 'Key' });
  for (const [text, state] of [
    ['{sku: "SKU-9", warehouse: 1}', 'level'],
    ['9223372036854775807', 'notes'],
  ]) {
    await input.fill(text);
    await input.press('Enter');
    await expect(page.getByRole('main').getByRole('button', { name: state, exact: true })).toBeVisible();
  }
  await treeRow(page, 'stock').click();
  await openTab(page, 'Key');
  await input.fill('{sku: "SKU-9", warehous: 1}');
  await input.press('Enter');
  await expect(page.getByRole('alert')).toContainText('Did you mean "warehouse"?');
});
