import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { test as base, expect, type Page } from '@playwright/test';
import axe from 'axe-core';

export { expect };

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const CLI = inProject('dist/node/cli.js');
export const fixture = (path: string) => inProject(`e2e/fixtures/${path}`);
export const sample = (path: string) => inProject(`public/samples/${path}`);

/** Its `page` shows the empty app. A test fails on an uncaught error, a policy violation, or a request to elsewhere. */
export const test = base.extend<object, { appUrl: string }>({
  appUrl: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, provide) => {
      const server = spawn(process.execPath, [CLI, '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
      const [url] = await once(createInterface(server.stdout), 'line');
      await provide(url);
      server.kill();
    },
    { scope: 'worker' },
  ],
  page: async ({ page, appUrl }, provide) => {
    const faults: string[] = [];
    page.on('pageerror', (error) => faults.push(error.stack ?? error.message));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    page.context().on('request', (request) => {
      const { protocol, origin } = new URL(request.url());
      if (protocol !== 'data:' && origin !== new URL(appUrl).origin) faults.push(request.url());
    });
    await page.goto(appUrl);
    await expect(page.getByRole('heading', { name: 'Savepoint Explorer' })).toBeVisible();
    await provide(page);
    expect(faults).toEqual([]);
  },
});

/** Drops files or folders as the desktop does, at a point of the window. */
export async function drop(page: Page, paths: string | string[], point = { x: 20, y: 20 }) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [paths].flat(), dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, ...point, data });
  await session.detach();
}

export const tree = (page: Page) => page.getByRole('treegrid', { name: 'Operators and states' });
export const treeRow = (page: Page, name: string) => tree(page).getByRole('row', { name, exact: true });
export const openTab = (page: Page, name: string) => page.getByRole('tab', { name, exact: true }).click();
export const tableRows = (page: Page) => page.locator('.entry-table tbody tr');
export const entryPane = (page: Page) => page.getByRole('complementary', { name: 'Entry', exact: true });

export async function openSample(page: Page, title: string | RegExp) {
  await page.getByRole('button', { name: title }).click();
  await expect(tree(page)).toBeVisible();
}

/** Nothing serious in the whole page, or nothing at all within `part`, a selector. */
export async function expectAccessible(page: Page, part?: string) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(
    (within) => (window as unknown as { axe: typeof axe }).axe.run(within ?? document),
    part,
  );
  const serious = violations.filter(
    ({ impact }) => part !== undefined || impact === 'serious' || impact === 'critical',
  );
  expect(
    serious.map(({ id, nodes }) => [id, nodes.map(({ html, failureSummary }) => `${html} ${failureSummary}`)]),
  ).toEqual([]);
}
