import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { comparable } from '../support/json-lines.ts';
import { button, enter, fieldRows, openWhatIf, paste, verdict } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import { CLI, drop, expect, expectAccessible, fixture, openTab, test, treeRow } from './support.ts';

const DOGS = fixture('evolution/int-to-long/savepoint-2.2.0');
const JAR = fixture('jars/int-to-long.jar');
const UNCHANGED = 'Restores in the same job';

test('a plan that was made with a jar asks for it on a fresh page', async ({ page }, info) => {
  await openWhatIf(page, DOGS, 'dog');
  await drop(page, JAR);
  await button(fieldRows(page, 'age'), 'Convert it').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await openTab(page, 'Plan');
  const [download, plan] = [page.waitForEvent('download'), info.outputPath('plan.json')];
  await button(page, 'Save the plan').click();
  await (await download).saveAs(plan);
  const run = spawnSync(process.execPath, [CLI, 'migrate', DOGS, '--plan', plan, '--dry-run'], { encoding: 'utf8' });
  expect([run.status, run.stderr]).toEqual([2, expect.stringContaining('--classes')]);

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await expect(page.getByRole('heading', { name: 'Savepoint Explorer' })).toBeVisible();
  await openWhatIf(page, DOGS, 'dog');
  await drop(page, plan);
  await expect(page.getByText('The plan needs the new job’s classes.')).toBeVisible();
  await expect(verdict(page)).toHaveText('Cannot be judged');
  await expectAccessible(page);
  await drop(page, JAR);
  await expect(verdict(page)).toHaveText('Restores once exported');
  await showExport(page);
  await exportToFolder(page, info.outputPath('out'));
  const inspected = spawnSync(process.execPath, [CLI, 'inspect', info.outputPath('out')], { encoding: 'utf8' });
  expect(inspected.stdout).toContain('age: long');
});

test('a plan that does not say what it needs is stopped by the rule that it cannot apply', async ({ page }) => {
  await openWhatIf(page, DOGS, 'dog');
  await drop(page, fixture('evolution/int-to-long/plan.json'));
  await expect(page.getByRole('alert')).toContainText('"Convert age to its new type"');
  await expect(verdict(page)).toHaveText('Export needs 1 decision');
  await button(page, 'Remove the step').click();
  await expect(verdict(page)).toHaveText(UNCHANGED);
});

test('a constant that is brought back keeps its values', async ({ page }, info) => {
  const folder = 'evolution/enum-unused-constant-removed';
  await openWhatIf(page, fixture(`${folder}/savepoint-2.2.0`), 'dog');
  await button(page, 'Remove LARGE').click();
  await button(page, 'LARGE becomes MEDIUM').first().click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await button(page, 'Bring back LARGE').click();
  await expect(page.getByText('removed from the plan: LARGE becomes MEDIUM.')).toBeVisible();

  // The rule comes and goes with its edit.
  await page.keyboard.press('ControlOrMeta+z');
  await expect(button(page, 'Remove the step: LARGE becomes MEDIUM')).toBeVisible();
  await button(page, 'Bring back LARGE').click();
  await expect(button(page, 'Remove the step: LARGE becomes MEDIUM')).toHaveCount(0);
  await showExport(page);
  await exportToFolder(page, info.outputPath('out'));
  const dogs = dumped(info.outputPath('out')).replace(/^(?!.*"state":"dog").*\n/gm, '');
  expect(comparable(dogs)).toEqual(comparable(readFileSync(fixture(`${folder}/written.jsonl`), 'utf8')));
});

test('typed source, TTL and a jar take their rules back with them', async ({ page }) => {
  await openWhatIf(page, DOGS, 'dog');
  await page.getByLabel('with TTL').click();
  await button(page, 'Choose a time…').click();
  await enter(page, 'Last access', '2030-01-01T00:00:00Z');
  await expect(verdict(page)).toHaveText('Restores once exported');
  await page.getByLabel('with TTL').click();
  await expect(verdict(page)).toHaveText(UNCHANGED);

  await drop(page, JAR);
  await button(fieldRows(page, 'age'), 'Convert it').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await button(page, 'Stop using').click();
  await expect(verdict(page)).toHaveText(UNCHANGED);

  await button(page, 'Source').click();
  await paste(
    page,
    'package com.acme; public class Dog { public String title; public int age; public double weight; }',
  );
  await button(page, 'Renamed to title').first().click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await button(page, 'Back to the stored').click();
  await expect(verdict(page)).toHaveText(UNCHANGED);
});

test('a SQL column that gets its stored type again is not widened', async ({ page }) => {
  await openWhatIf(page, fixture('operators/sql-orders-2.2'), 'deduplicate-state');
  await enter(page, 'Type of value.f0', 'VARCHAR(20)');
  await button(page, 'Widen it').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await enter(page, 'Type of value.f0', 'VARCHAR(10) NOT NULL');
  await expect(verdict(page)).toHaveText(UNCHANGED);
});

test('a uid with spaces around it is added only once they are removed or confirmed', async ({ page }) => {
  await drop(page, DOGS);
  await treeRow(page, 'dog-operator').click();
  await button(page, 'Repair').click();
  await page.getByRole('menuitem', { name: /uid/ }).click();
  const dialog = page.getByRole('dialog');
  await enter(page, 'New uid', ' kennel');
  await expect(button(dialog, 'Add to the plan')).toBeDisabled();
  await expectAccessible(page);
  await button(dialog, 'Remove the spaces').click();
  await expect(dialog).toContainText('The operator gets the uid kennel,');
  await page.getByLabel('New uid', { exact: true }).fill('kennel ');
  await expect(button(dialog, 'Add to the plan')).toBeDisabled();
  await button(dialog, 'Keep the spaces').click();
  await button(dialog, 'Add to the plan').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await openTab(page, 'Plan');
  await expect(page.getByRole('table', { name: 'Steps' })).toContainText('Give it the uid "kennel "');
});
