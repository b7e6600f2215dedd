import type { Locator, Page } from '@playwright/test';
import { button, verdict } from './drafting.ts';
import { stubFolderPicker } from './exporting.ts';
import { expect, tableRows, test, tree, treeRow } from './support.ts';

// Each sample's story with no pointer, and with no focus but that which Tab and the page itself give.

const MOST_STOPS = 120;

async function tabTo(target: Locator) {
  await expect(target).toBeVisible();
  for (let stop = 0; stop < MOST_STOPS; stop++) {
    if (await target.evaluate((element) => element.contains(document.activeElement))) return;
    await target.page().keyboard.press('Tab');
  }
  throw new Error(`Tab does not reach ${String(target)}`);
}

async function press(target: Locator) {
  await tabTo(target);
  await target.page().keyboard.press('Enter');
}

/** Tab selects the text that is there, so this takes its place. */
async function type(target: Locator, text: string) {
  await tabTo(target);
  await target.page().keyboard.type(text);
  await target.page().keyboard.press('Enter');
}

async function start(page: Page, title: RegExp) {
  await press(page.getByRole('button', { name: title }));
  await expect(tree(page)).toBeVisible();
}

async function arrowToTab(page: Page, name: string) {
  await tabTo(page.getByRole('tablist'));
  const index = (await page.getByRole('tab').allInnerTexts()).indexOf(name);
  await page.keyboard.press('Home');
  for (let step = 0; step < index; step++) await page.keyboard.press('ArrowRight');
  await expect(page.getByRole('tab', { selected: true })).toHaveText(name);
}

test('the operator of a failed restore gets its new uid', async ({ page }) => {
  await start(page, /A restore failed/);
  await press(button(page, 'Paste Flink’s error'));
  await press(button(page, 'Give it a new uid…'));
  await expect(page.getByRole('dialog')).toContainText('session-tracker');
  await type(page.getByLabel('New uid', { exact: true }), 'sessions');
  await expect(verdict(page)).toHaveText('Restores once exported');
  await expect(button(page, 'Give it a new uid…')).toBeFocused();
  await press(button(page, 'Show all'));
  await expect(treeRow(page, 'deduplicate')).toBeVisible();
});

test('a new jar is judged, and mended in the export dialog', async ({ page }) => {
  await start(page, /Will the new jar restore/);
  await press(button(page, 'Use the new job’s classes'));
  await press(button(page, 'Renamed to licensePlate').first());
  await press(button(page, 'Export'));
  const converts = button(page.getByRole('dialog'), 'Convert it');
  for (const left of [2, 1]) {
    await expect(converts).toHaveCount(left);
    await press(converts.first());
  }
  await expect(verdict(page)).toHaveText('Restores once exported, with 1 loss');
});

test('an int becomes a long, and is exported', async ({ page }) => {
  await stubFolderPicker(page);
  await start(page, /An int must become a long/);
  await arrowToTab(page, 'What if');
  await type(page.getByLabel('Type of lifetimeSpendCents'), 'long');
  await press(button(page, 'Convert it'));
  await expect(verdict(page)).toHaveText('Restores once exported');
  await press(button(page, 'Export'));
  await expect(page.getByRole('dialog')).toContainText('2,000 values');
  await press(button(page, 'Save to a folder'));
  await expect(button(page, 'Done')).toBeFocused();
});

test('a hot key is found, and its entries are deleted', async ({ page }) => {
  await start(page, /Why is my checkpoint so big/);
  await press(button(page, 'Show what takes the space'));
  await press(button(page.getByRole('region', { name: 'What stands out' }), '"anonymous"'));
  await expect(tableRows(page).first()).toContainText('"anonymous"');
  await press(button(page, 'Repair'));
  await expect(page.getByRole('menuitem').first()).toBeFocused();
  await page.keyboard.press('Enter');
  await type(page.getByRole('dialog').getByLabel('Key', { exact: true }), 'anonymous');
  await expect(verdict(page)).toHaveText('Restores once exported, with 1 loss');
});

test('a Kafka partition is rewound', async ({ page }) => {
  await start(page, /Rewind one Kafka partition/);
  await press(button(page, 'Show the offsets'));
  await type(page.getByLabel('New offset of payments-3'), '48606000');
  await expect(page.getByText('751 back')).toBeVisible();
  await expect(verdict(page)).toHaveText('Restores once exported');
});

test('a job moves to Flink 2', async ({ page }) => {
  await start(page, /Move to Flink 2/);
  await press(button(page, 'Show the report'));
  await press(button(page.getByRole('region', { name: 'With an export' }), 'Convert it'));
  await expect(verdict(page)).toHaveText('Restores once exported');
  await expect(page.getByRole('region', { name: 'With an export' })).toContainText('List<String>');
});
