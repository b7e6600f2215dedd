import type { Page } from '@playwright/test';
import { button, verdict } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import { entryPane, expect, expectAccessible, openSample, openTab, test, treeRow } from './support.ts';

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
  await expect(treeRow(page, 'Whole savepoint')).toHaveAttribute('aria-selected', 'true');
  await expect(page.getByRole('region', { name: 'Flink by itself' })).toContainText('The values of plate are lost');
});

test('a large checkpoint leads to its sizes', async ({ page }) => {
  await openSample(page, /Why is my checkpoint so big/);
  await follow(page, 'Show what takes the space');
  await expect(page.getByRole('region', { name: 'What stands out' })).toContainText('holds 64% of the data');
  await expect(page.getByRole('heading', { name: /Largest keys/ })).toBeVisible();
  await expectAccessible(page);
  await treeRow(page, 'visitors').click();
  await expect(page.getByRole('region', { name: 'What stands out' })).toContainText('last touched over about 98 days');
});

test('the move to Flink 2 is judged with the job’s classes, also when its draft comes back', async ({ page }) => {
  await openSample(page, /Move to Flink 2/);
  await follow(page, 'Show the report');
  await expect(page.getByRole('region', { name: 'With an export' })).toContainText('Export needs 1 decision');
  await button(page, 'Close this savepoint').click();
  await openSample(page, /Move to Flink 2/);
  await expect(page.getByText('Your draft for this savepoint is back.')).toBeVisible();
  await follow(page, 'Show the report');
  await expect(page.getByRole('region', { name: 'With an export' })).toContainText('Export needs 1 decision');
  await button(page, 'Convert it').first().click();
  await openTab(page, 'Plan');
  await expect(page.getByText('--classes CLASSES --old-classes OLD_CLASSES')).toBeVisible();
});

test('the table follows the entry pane past the edge of the view', async ({ page }) => {
  await openSample(page, /An int must become a long/);
  for (let entry = 2; entry <= 40; entry++) {
    await entryPane(page).getByRole('button', { name: /Next/ }).click();
    await expect(entryPane(page)).toContainText(`Entry ${entry}`);
  }
  await expect(page.locator('.entry-table tr[data-rownumber="39"]')).toBeInViewport();
});
