import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { button, enter, verdict } from './drafting.ts';
import { dumped, exportToFolder, showExport } from './exporting.ts';
import {
  CLI,
  drop,
  expect,
  expectAccessible,
  fixture,
  openSample,
  openTab,
  sample,
  test,
  tree,
  treeRow,
} from './support.ts';

const SAVEPOINT = sample('new-release/savepoint');
const OLD_JAR = sample('new-release/old/rides-1.0.jar');
const NEW_JAR = sample('new-release/new/rides-2.0.jar');
const COUNTING = 'launched.Jobs$Counting';

const rows = (page: Page) => page.getByRole('list', { name: 'Operators' }).locator('> li');
const row = (page: Page, name: string | RegExp) => page.getByRole('listitem', { name, exact: true });
const edges = (page: Page, side: 'stored' | 'next') => page.locator(`.edge.${side}`);

async function openWith(page: Page, stored: string, next: string) {
  await drop(page, stored);
  await expect(tree(page)).toBeVisible();
  await drop(page, next);
  await expect(page.getByRole('region', { name: 'Job graph' })).toBeVisible();
}

async function openRelease(page: Page) {
  await openSample(page, /What does the next release break/);
  await button(page, 'Use the new job’s jar').click();
  await expect(row(page, 'Count rides: State left behind')).toBeVisible();
}

// e2e/flink/tests/release.flink.ts runs this one with PAGE_EXPORTS set, and starts the new job from its export.
test('the sample goes from the graph through its fixes to an export', async ({ page }, info) => {
  await openRelease(page);
  await expect(row(page, 'Drop repeats: New')).toContainText('starts empty');
  await expect(row(page, 'Sum fares: Matched')).toContainText(
    /but fails.*In com.example.rides.RideJob\$SumFares, line \d+/,
  );
  await expect(edges(page, 'stored')).toHaveCount(6);
  await expect(edges(page, 'next')).toHaveCount(7);
  await expect(treeRow(page, 'ride-counter')).toBeVisible();

  await button(page, 'It is now rides-per-rider').click();
  await expect(row(page, 'Count rides: Matched once exported')).toBeFocused();
  await button(row(page, 'Sum fares: Matched'), 'Convert it').click();
  await button(row(page, 'Count pickups: Matched'), 'Renamed to pickup-count').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
  await expect(page.getByRole('button', { name: 'Next problem' })).toHaveCount(0);

  await showExport(page);
  await expect(page.getByRole('dialog')).toContainText('zones › pickups');
  const folder = join(process.env.PAGE_EXPORTS ?? info.outputDir, 'rides');
  await exportToFolder(page, folder);
  expect(dumped(folder)).toContain('"state":"pickup-count"');
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`axe finds nothing in the graph, ${colorScheme}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await openRelease(page);
    await expect(button(page, 'Convert it')).toBeVisible();
    await expectAccessible(page, '.job-view, .launch');
  });
}

test('without the old jar no stored edge is made up, and the jar names what it can', async ({ page }) => {
  await openWith(page, SAVEPOINT, NEW_JAR);
  await expect(edges(page, 'next')).toHaveCount(7);
  await expect(edges(page, 'stored')).toHaveCount(0);
  await expect(treeRow(page, 'fares')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Not looked at' })).toContainText('key selector');

  const chooser = page.waitForEvent('filechooser');
  await button(page, 'Add the old jar').click();
  await (await chooser).setFiles(OLD_JAR);
  await expect(edges(page, 'stored')).toHaveCount(6);
  await expect(treeRow(page, 'ride-counter')).toBeVisible();
});

test('an export that would not restore is refused', async ({ page }) => {
  await openRelease(page);
  await button(page, 'Convert it').click();
  await button(page, 'Renamed to pickup-count').click();
  await showExport(page);
  await expect(page.getByRole('region', { name: 'Decisions' })).toContainText('ride-counter');
  await expect(button(page, 'Download as a zip')).toBeDisabled();
});

test('a mistyped uid is mended in its row', async ({ page }) => {
  await openRelease(page);
  await button(page, 'Give its new uid…').click();
  await page.getByRole('dialog').getByRole('textbox').pressSequentially('rides-per-runner');
  await button(page, 'Add to the plan').click();
  const left = row(page, 'Count rides: State left behind');
  await expect(left).toContainText(/No operator of the new job.*gets the uid rides-per-runner/);
  await button(page, 'Convert it').click();
  await button(page, 'Renamed to pickup-count').click();
  await expect(row(page, 'Sum fares: Matched')).toContainText('40 values');
  await button(left, 'It is now rides-per-rider').click();
  await expect(verdict(page)).toHaveText('Restores once exported');
});

test('a draft as release 0.1.0 kept it opens whole', async ({ page }) => {
  await openWith(page, SAVEPOINT, NEW_JAR);
  const plan = { version: 1, needs: ['classes'], operators: [{ from: 'ride-counter', to: 'rides-per-rider' }] };
  const kept = { format: 1, plan: JSON.stringify(plan), backend: 'rocksdb', awaited: ['rides-2.0.jar'] };
  await page.evaluate((text) => {
    const key = Object.keys(localStorage).find((one) => one.startsWith('savepoint-explorer:draft:'))!;
    localStorage.setItem(key, text);
  }, JSON.stringify(kept));
  await page.reload();
  await drop(page, SAVEPOINT);
  await expect(page.getByLabel('State backend')).toHaveValue('rocksdb');
  await drop(page, NEW_JAR);
  await expect(row(page, /: Matched once exported$/)).toBeVisible();
});

test('the main class, arguments and settings are asked for, kept, and put in the command', async ({ page }) => {
  await openWith(page, SAVEPOINT, fixture('launched-jobs/jobs.jar'));
  await expect(row(page, /: Not known$/)).toHaveCount(5);
  await button(page, 'Name the main class').first().click();
  await expect(page.getByLabel('Main class', { exact: true })).toBeFocused();
  await enter(page, 'Main class', 'launched.Countin');
  await expect(page.getByText('launched.Countin is not among the compiled classes')).toBeVisible();
  await enter(page, 'Main class', 'launched.Jobs$Collecting');
  await expect(page.getByText("--main 'launched.Jobs$Collecting' --flink-lib FLINK_HOME/lib").first()).toBeVisible();

  await enter(page, 'Main class', COUNTING);
  await button(page, 'Give the arguments').first().click();
  await expect(page.getByLabel('Arguments', { exact: true })).toBeFocused();
  await enter(page, 'Arguments', '--name "Rider');
  await expect(page.getByRole('alert')).toContainText('A quote is not closed');
  await enter(page, 'Arguments', '--uid "$UID"');
  await expect(page.getByRole('alert')).toContainText('No variable');
  await enter(page, 'Arguments', '--uid ride-counter --name "Rider count"');
  await expect(row(page, 'Rider count: Matched')).toBeVisible();
  await enter(page, 'Cluster settings', 'parallelism.default 200');
  await expect(page.getByRole('alert')).toContainText('KEY=VALUE');
  await enter(page, 'Cluster settings', '-D parallelism.default=200');
  await expect(row(page, 'Rider count: Matched')).toContainText('Its parallelism is 200');

  await page.reload();
  await drop(page, SAVEPOINT);
  await expect(page.getByText('Your draft for this savepoint is back.')).toBeVisible();
  await drop(page, fixture('launched-jobs/jobs.jar'));
  await expect(row(page, 'Rider count: Matched')).toBeVisible();
  await openTab(page, 'Plan');
  await expect(page.locator('.command')).toHaveText(
    `savepoint-explorer migrate SAVEPOINT --plan plan.json --classes CLASSES --main '${COUNTING}' -D parallelism.default=200 --out FOLDER -- --uid ride-counter --name 'Rider count'`,
  );
});

function described(jar: string, name: string) {
  const path = test.info().outputPath(name);
  writeFileSync(path, execFileSync(process.execPath, [CLI, 'describe', jar, '--flink', '1.20']));
  return path;
}

test('a description dropped on a savepoint is the new job', async ({ page }) => {
  await openWith(page, SAVEPOINT, described(NEW_JAR, 'next.json'));
  await expect(edges(page, 'next')).toHaveCount(7);
  for (const fix of ['Convert it', 'It is now rides-per-rider', 'Renamed to pickup-count'])
    await button(page, fix).click();
  await expect(verdict(page)).toHaveText('Restores once exported');
});

for (const stored of ['description', 'jar']) {
  test(`a ${stored} dropped first is the stored job, without data`, async ({ page }) => {
    await drop(page, stored === 'jar' ? OLD_JAR : described(OLD_JAR, 'job.json'));
    await expect(edges(page, 'stored')).toHaveCount(6);
    await drop(page, NEW_JAR);
    await expect(row(page, 'Count rides: State left behind')).toBeVisible();
    await expect(verdict(page)).toContainText('fail');
    await expect(page.getByRole('region', { name: 'Not looked at' })).toContainText('No savepoint was read');
    await expectAccessible(page, '.job-view');
    await drop(page, OLD_JAR);
    await expect(verdict(page)).toHaveText('Restores');

    await treeRow(page, 'cents').click();
    await openTab(page, 'Values');
    await expect(page.getByRole('main')).toContainText('This needs a savepoint');
    await showExport(page);
    await expect(page.getByRole('dialog')).toContainText('This needs a savepoint');
  });
}

test('200 operators are walked by keyboard', async ({ page }) => {
  await openWith(page, SAVEPOINT, fixture('launched-jobs/jobs.jar'));
  await enter(page, 'Main class', COUNTING);
  await enter(page, 'Arguments', '--uid ride-counter --steps 200');
  await expect(row(page, /^Step \d+: New$/)).toHaveCount(200);
  await rows(page).first().focus();
  await page.keyboard.press('ArrowDown');
  await expect(rows(page).nth(1)).toBeFocused();
  await page.keyboard.press('n');
  await expect(page.locator('.job-row:focus')).toHaveAccessibleName(/State left behind/);
  await expect(page.locator('.job-row:focus')).toBeInViewport();
  await page.keyboard.press('Home');
  await expect(rows(page).first()).toBeInViewport();
  await tree(page)
    .getByRole('row', { name: /^b2b31df5/ })
    .click();
  await expect(row(page, /^b2b31df5/)).toBeInViewport();
  await openTab(page, 'What if');
  await expect(page.getByRole('region', { name: 'Flink by itself' })).toContainText('No operator of the new job');
});
