import type { Page } from '@playwright/test';
import { button, enter, verdict } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import { entryPane, expect, expectAccessible, openSample, test, treeRow } from './support.ts';

// Each sample's story, as a new user goes through it from the empty page.

const follow = (page: Page, action: string) =>
  button(page.getByRole('complementary', { name: 'About this sample' }), action).click();

test("Flink's error leads to the operator, which gets the new uid", async ({ page }, info) => {
  await openSample(page, /A restore failed/);
  await follow(page, 'Paste Flink’s error');
  await expect(treeRow(page, 'deduplicate')).toHaveCount(0);
  await treeRow(page, 'session-tracker').click();
  await button(page, 'Repair').click();
  await page.getByRole('menuitem', { name: /uid/ }).click();
  await page.getByRole('dialog').getByRole('textbox').fill('sessions');
  await button(page, 'Add to the plan').click();
  await showExport(page);
  await expect(page.getByRole('dialog')).toContainText('The operator gets the uid sessions');
  await exportToFolder(page, info.outputPath('export'));
  expect(dumped(info.outputPath('export'))).toContain('"state":"session"');
});

test('the new jar does not restore', async ({ page }) => {
  await openSample(page, /Will the new jar restore/);
  await follow(page, 'Use the new job’s classes');
  await expect(verdict(page)).toHaveText('1 state fails');
});

test('a large checkpoint leads to its sizes', async ({ page }) => {
  await openSample(page, /Why is my checkpoint so big/);
  await follow(page, 'Show what takes the space');
  await expect(page.getByRole('heading', { name: /Largest keys/ })).toBeVisible();
  await expectAccessible(page);
});

test('a Kafka source leads to its offsets', async ({ page }) => {
  await openSample(page, /Rewind one Kafka partition/);
  await follow(page, 'Show the offsets');
  await enter(page, 'New offset of payments-3', '100');
  await expect(verdict(page)).toHaveText('Restores once exported');
});

test('the table follows the entry pane past the edge of the view', async ({ page }) => {
  await openSample(page, /An int must become a long/);
  for (let entry = 2; entry <= 40; entry++) {
    await entryPane(page).getByRole('button', { name: /Next/ }).click();
    await expect(entryPane(page)).toContainText(`Entry ${entry}`);
  }
  await expect(page.locator('.entry-table tr[data-rownumber="39"]')).toBeInViewport();
});
