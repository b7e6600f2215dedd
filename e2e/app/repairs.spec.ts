import { readFileSync, writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { button, enter, paste, verdict } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import { drop, expect, expectAccessible, fixture, openTab, sample, tableRows, test, treeRow } from './support.ts';

async function repair(page: Page, title: string) {
  await button(page, 'Repair').click();
  await page.getByRole('menuitem', { name: title }).click();
  return page.getByRole('dialog', { name: title });
}

async function add(page: Page) {
  await button(page, 'Add to the plan').click();
  await expect(page.getByRole('dialog')).toHaveCount(0);
}

test('repairs are previewed, listed in the plan, removed from it, and exported', async ({ page }, info) => {
  await drop(page, fixture('evolution/int-to-long/savepoint-2.2.0'));
  await treeRow(page, 'dog').click();
  await tableRows(page).filter({ hasText: 'Rex' }).click();
  const correcting = await repair(page, 'Correct the selected entry');
  await correcting.getByLabel('Field').selectOption('age');
  await correcting.getByLabel('New value').fill('4');
  await expect(correcting).toContainText('· 1 value');
  await add(page);

  const deleting = await repair(page, 'Delete entries');
  await deleting.getByLabel('Choose them by').selectOption('condition');
  await deleting.getByLabel('Field').fill('aeg');
  await deleting.getByLabel('Comparison').selectOption('<=');
  await deleting.getByLabel('Value').fill('0');
  await expect(deleting.getByRole('alert')).toContainText('age');
  await expect(button(page, 'Add to the plan')).toBeDisabled();
  await deleting.getByLabel('Field').fill('age');
  await expect(deleting.getByRole('cell', { name: 'left out' })).toHaveCount(2);
  await expectAccessible(page);
  await add(page);

  await (await repair(page, 'Rename the state')).getByLabel('New name').fill('hound');
  await add(page);
  await (await repair(page, 'Change max parallelism')).getByLabel('Max parallelism').fill('256');
  await add(page);
  await repair(page, 'Drop the operator');
  await add(page);
  await openTab(page, 'Plan');
  await button(page, 'Remove the step: Drop the operator').click();
  await expect(page.getByRole('table', { name: 'Steps' }).getByRole('row')).toHaveCount(5);
  await expect(verdict(page)).toContainText('Restores once exported');

  await showExport(page);
  await exportToFolder(page, info.outputPath('out'));
  const entries = dumped(info.outputPath('out'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(entries.map(({ state, key, value }) => `${state} ${key} ${value.age}`).sort()).toEqual([
    'hound k1 4',
    'hound k2 2147483647',
  ]);
});

test('of repeated union elements the preview leaves out none that is the first', async ({ page }) => {
  await drop(page, fixture('savepoints/1.20-shop-inline/savepoint'));
  await treeRow(page, 'offsets').click();
  const dialog = await repair(page, 'Remove repeated elements');
  await expect(dialog).toContainText('No change in the first');
  await expect(dialog).toContainText('· 0 ');
});

test('entries are deleted by the last access that their TTL records', async ({ page }, info) => {
  const [checkpoint, cutoff] = [sample('big-checkpoint/savepoint'), '2025-11-20T00:00:00Z'];
  await drop(page, checkpoint);
  await treeRow(page, 'page-views').click();
  const dialog = await repair(page, 'Delete entries');
  await dialog.getByLabel('Key', { exact: true }).fill('anonymous');
  await dialog.getByLabel('Choose them by').selectOption('age');
  await expect(dialog.getByLabel('Last accessed before')).toHaveValue('');
  await dialog.getByLabel('Last accessed before').fill(cutoff);
  await expect(dialog).toContainText('· 2,057 entries');
  await add(page);
  await showExport(page);
  await exportToFolder(page, info.outputPath('out'));
  const lines = (path: string) => dumped(path).trim().split('\n').sort();
  const isExpired = (line: string) => JSON.parse(line).value.lastAccess < Date.parse(cutoff);
  expect(lines(info.outputPath('out'))).toEqual(lines(checkpoint).filter((line) => !isExpired(line)));
});

test('values of a custom serializer decode as its layout is typed, and stay so once it is saved', async ({ page }) => {
  await drop(page, fixture('custom/savepoint'));
  await treeRow(page, 'track').click();
  await openTab(page, 'Layout');
  const className = await page.getByLabel('Snapshot class').inputValue();
  const value = [{ name: 'heights', type: 'list', count: 'byte', of: [{ type: 'short' }] }];
  await paste(page, JSON.stringify({ class: className, kind: 'free-form', versions: [{ value }] }));
  await expect(page.getByRole('table', { name: 'Decoded entries' })).toContainText('heights');
  await expectAccessible(page);
  await button(page, 'Save in the plan').click();
  await expect(button(page, 'Saved in the plan')).toBeVisible();
  await openTab(page, 'Values');
  await expect(tableRows(page).filter({ hasText: '"van-6"' })).toContainText('[2112, 723]');
});

test('a package moves, a constant is renamed, a key is deleted and a state is dropped', async ({ page }, info) => {
  await drop(page, fixture('savepoints/1.20-shop-inline/savepoint'));
  await treeRow(page, 'cart').click();
  await repair(page, 'Drop the state');
  await add(page);
  await treeRow(page, 'profile').click();
  await (await repair(page, 'Delete entries')).getByLabel('Key', { exact: true }).fill('customer-1');
  await add(page);
  await openTab(page, 'What if');
  await enter(page, 'Name of SILVER', 'STERLING');
  await page
    .getByRole('button', { name: /STERLING/ })
    .filter({ hasText: 'STERLING' })
    .first()
    .click();
  await treeRow(page, 'Whole savepoint').click();
  await button(page, 'Move a package…').click();
  await page.getByLabel('Stored package').fill('com.example.shop');
  await page.getByLabel('New package').fill('org.store');
  await add(page);
  await expect(verdict(page)).toContainText('Restores once exported');

  await showExport(page);
  await exportToFolder(page, info.outputPath('out'));
  const lines = dumped(info.outputPath('out'));
  expect(lines).toContain('"STERLING"');
  expect(lines).not.toMatch(/"SILVER"|"state":"cart"|"state":"profile","kind":"value","key":"customer-1"/);
  const metadata = readFileSync(info.outputPath('out/_metadata'), 'latin1');
  expect([metadata.includes('org.store.Customer'), metadata.includes('com.example.shop')]).toEqual([true, false]);
});

test('a plan opens from a file, and a wrong one is refused with its cause', async ({ page }, info) => {
  await drop(page, fixture('evolution/int-to-long/savepoint-2.2.0'));
  await treeRow(page, 'dog').click();
  await openTab(page, 'Plan');
  const open = async (text: string) => {
    writeFileSync(info.outputPath('plan.json'), text);
    const chooser = page.waitForEvent('filechooser');
    await button(page, 'Open a plan…').click();
    await (await chooser).setFiles(info.outputPath('plan.json'));
  };
  await open('{"version":1,"operators":[{"from":"dog-operator","to":"hounds"}]}');
  await expect(page.getByRole('table', { name: 'Steps' })).toContainText('hounds');
  await open('{"version":1,"operator":[]}');
  await expect(page.getByText('Did you mean "operator')).toBeVisible();
});
