import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { MARKUP, writeHostileSavepoint } from '../support/hostile.ts';
import { button, widenAge } from './drafting.ts';
import { exportToZip, showExport } from './exporting.ts';
import { CLI, drop, entryPane, expect, tableRows, test, tree } from './support.ts';

test('a whole open, edit and export asks only for files of the app', async ({ browser, appUrl }, info) => {
  // All traffic of this context, that of workers too, passes a proxy, which lets only the app's own through.
  const asked: string[] = [];
  const proxy = createServer((request, response) => {
    asked.push(`${request.method} ${request.url}`);
    if (!request.url!.startsWith(appUrl)) return void response.writeHead(403).end();
    forward(request.url!, (answer) => answer.pipe(response.writeHead(answer.statusCode!, answer.headers))).end();
  }).on('connect', (request, socket) => {
    asked.push(`CONNECT ${request.url}`);
    socket.destroy();
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const server = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  // Without the policy, so that a request is seen here, where the browser would have refused it.
  const context = await browser.newContext({ proxy: { server, bypass: '<-loopback>' }, bypassCSP: true });
  try {
    const page = await context.newPage();
    await page.goto(appUrl);
    await expect(button(page, 'Choose files')).toBeVisible();
    await widenAge(page, '2.2.0');
    await button(page, 'Source').click();
    await expect(page.locator('.cm-content')).toContainText('public long age;');
    await showExport(page);
    await exportToZip(page, info.outputPath('out.zip'));
  } finally {
    await context.close();
    proxy.close();
  }
  // Chromium itself asks its autofill service about any page that has inputs.
  const paths = asked
    .filter((line) => line !== 'CONNECT content-autofill.googleapis.com:443')
    .map((line) => line.replace(`GET ${appUrl}`, '/'));
  expect(paths.filter((path) => !/^\/(|icon\.svg|samples\/samples\.json|assets\/[\w.-]+)$/.test(path))).toEqual([]);
  // Only the worker loads the Java parser, so its requests are seen.
  const scripts = paths
    .filter((path) => path.endsWith('.js'))
    .map((path) => readFileSync(join(CLI, '../../app', path)));
  expect(scripts.some((script) => script.includes('__stack_pointer'))).toBe(true);
});

test('markup in names, keys and values stays text in every view', async ({ page }, info) => {
  await page.evaluate(() => {
    const made: string[] = [];
    Object.assign(window, { made });
    const note = () => made.push(...Array.from(document.querySelectorAll('[src=x], [href="x.html"]'), String));
    new MutationObserver(note).observe(document, { subtree: true, childList: true });
  });
  await drop(page, writeHostileSavepoint(info.outputPath('hostile')));
  await tableRows(page).filter({ hasText: MARKUP }).click();
  await expect(entryPane(page)).toContainText(MARKUP);
  await expect(tree(page)).toContainText(MARKUP);
  for (const row of await tree(page).getByRole('row').all()) {
    await row.click();
    for (const tab of await page.getByRole('tab').all()) {
      await tab.click();
      await expect(page.getByRole('progressbar')).toHaveCount(0);
    }
  }
  await showExport(page);
  await exportToZip(page, info.outputPath('out.zip'));
  expect(await page.evaluate(() => (window as any).made)).toEqual([]);
});
