import type { Locator, Page } from '@playwright/test';
import { drop, expect, fixture, openTab, treeRow } from './support.ts';

export const verdict = (page: Page) => page.getByRole('status', { name: 'Verdict' });
export const button = (within: Page | Locator, name: string) => within.getByRole('button', { name, exact: true });
export const fieldRows = (page: Page, name: string) => page.getByRole('rowgroup', { name, exact: true });

export async function enter(page: Page, label: string, text: string) {
  const input = page.getByLabel(label, { exact: true });
  await input.fill(text);
  await input.press('Enter');
}

export async function openWhatIf(page: Page, savepoint: string, state: string) {
  await drop(page, savepoint);
  await treeRow(page, state).first().click();
  await openTab(page, 'What if');
}

/** Takes the place of all the text in the editor, as pasting does. */
export async function paste(page: Page, text: string) {
  await page.locator('.cm-content').click();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.insertText(text);
}

/** The main job: `age` becomes a long, which Flink refuses until an export converts it. */
export async function widenAge(page: Page, release: string) {
  await openWhatIf(page, fixture(`evolution/int-to-long/savepoint-${release}`), 'dog');
  await enter(page, 'Type of age', 'long');
  await expect(verdict(page)).toHaveText(/Does not restore|1 state fails/);
  await button(fieldRows(page, 'age'), 'Convert it').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
}

/** A field added, one removed and an int promoted, in the schema and in the reflected class. */
export async function evolveOrders(page: Page, version: string) {
  await openWhatIf(page, fixture(`avro/savepoint-${version}`), 'specific');
  await drop(page, [fixture('avro/new/Order.avsc'), fixture('avro/new/Note.java')]);
  await expect(verdict(page)).toHaveText('1 loss needs a decision');
  await button(page, 'Accept the loss').first().click();
  await expect(verdict(page)).toContainText('Restores once exported');
}
