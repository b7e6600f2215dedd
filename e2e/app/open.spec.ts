import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Page } from '@playwright/test';
import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import sirv from 'sirv';
import {
  CLI,
  drop,
  entryPane,
  expect,
  fixture,
  openSample,
  openTab,
  sample,
  tableRows,
  test,
  treeRow,
} from './support.ts';

const SHOP = sample('int-to-long/savepoint');
const CHECKPOINTS = fixture('checkpoints/1.20-incremental-lz4/savepoint');
const BUILT_APP = join(CLI, '../../app');

const filesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path).isFile());
const dataFiles = (folder: string) => filesUnder(folder).filter((path) => !path.endsWith('_metadata'));

async function expectProfiles(page: Page, count: string) {
  await treeRow(page, 'profile').click();
  await expect(page.getByText(`${count} entries`, { exact: true })).toBeVisible();
}

test('_metadata alone lists the missing files, and they can be dropped later', async ({ page }) => {
  await drop(page, join(SHOP, '_metadata'));
  await expect(page.getByText('2 files are missing.')).toBeVisible();
  await treeRow(page, 'stock').click();
  await expect(entryPane(page).getByRole('treeitem').first()).toContainText('key');

  await page.getByRole('button', { name: 'Export', exact: true }).click();
  await expect(page.getByText('so an export would lose state.')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Download as a zip' })).toBeDisabled();
  await page.keyboard.press('Escape');

  await drop(page, dataFiles(SHOP));
  await expectProfiles(page, '2,000');
});

test('a folder can be picked', async ({ page }) => {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Choose a folder' }).click();
  await (await chooser).setFiles(SHOP);
  await expectProfiles(page, '2,000');
});

test('a cut-off or foreign file is refused with its name, the offset and the cause', async ({ page }, info) => {
  const path = info.outputPath('_metadata');
  for (const bytes of [
    readFileSync(join(SHOP, '_metadata')).subarray(0, 3000),
    Buffer.from('<html>Access denied</html>'),
  ]) {
    writeFileSync(path, bytes);
    await drop(page, path);
    await expect(page.getByRole('alert')).toHaveText(/^_metadata, at byte \d+: \w+/);
    await page.getByRole('button', { name: 'OK' }).click();
  }
  await expect(page.getByRole('button', { name: 'Choose a folder' })).toBeVisible();
});

test('a cut-off data file is named, and the other subtask is still shown as a part', async ({ page }, info) => {
  const folder = info.outputPath('savepoint');
  cpSync(SHOP, folder, { recursive: true });
  truncateSync(dataFiles(folder)[0]!, 50_000);
  await drop(page, folder);
  await expect(page.getByRole('alert')).toContainText('at byte 50000');
  await treeRow(page, 'profile').click();
  await expect(page.getByText(/^[\d,]+ entries that could be read$/)).toBeVisible();
});

test('a checkpoint folder offers its checkpoints, and lists their files', async ({ page }, info) => {
  const job = info.outputPath('job');
  cpSync(CHECKPOINTS, job, { recursive: true });
  cpSync(fixture('checkpoints/1.20-unaligned-heap/savepoint'), job, { recursive: true });
  writeFileSync(join(job, 'shared/left-over'), 'x');
  await drop(page, job);
  const choices = page.getByRole('dialog').getByRole('listitem');
  await expect(choices).toHaveText([/job\/chk-3/, /job\/chk-2/]);
  await choices.first().click();
  await expectProfiles(page, '84');

  await treeRow(page, 'Whole savepoint').click();
  await openTab(page, 'Files');
  await expect(page.getByRole('heading', { name: /^20 files that _metadata refers to/ })).toBeVisible();
  await expect(page.getByRole('row', { name: /left-over/ })).toContainText('none of those given');
});

test('a zip of a checkpoint folder opens, and closing it frees its storage', async ({ page }, info) => {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const path of filesUnder(CHECKPOINTS))
    await zip.add(`job/${relative(CHECKPOINTS, path)}`, new Uint8ArrayReader(new Uint8Array(readFileSync(path))));
  writeFileSync(info.outputPath('job.zip'), await zip.close());
  await drop(page, info.outputPath('job.zip'));
  await expectProfiles(page, '84');

  const scratchFiles = () =>
    page.evaluate(async () => {
      let count = 0;
      for await (const folder of (await navigator.storage.getDirectory()).values())
        for await (const _ of (folder as FileSystemDirectoryHandle).keys()) count++;
      return count;
    });
  expect(await scratchFiles()).toBe(1);
  await page.getByRole('button', { name: 'Close this savepoint' }).click();
  await expect.poll(scratchFiles).toBe(0);
});

test('a tar opens, and a gzipped one takes its place', async ({ page }, info) => {
  writeFileSync(info.outputPath('job.tar'), gunzipSync(readFileSync(fixture('checkpoints/heap-timers.tar.gz'))));
  await drop(page, info.outputPath('job.tar'));
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('chk-2');
  await expect(tableRows(page).first()).toContainText('"668"');
  await drop(page, fixture('checkpoints/changelog.tar.gz'));
  await expect(page.getByText('24 entries', { exact: true })).toBeVisible();
});

test('every sample opens with values and without a problem', async ({ page }) => {
  for (const { title } of JSON.parse(readFileSync(sample('samples.json'), 'utf8'))) {
    await openSample(page, title);
    await expect(tableRows(page).first().locator('.value').first()).toBeVisible();
    await expect(page.getByRole('img', { name: 'Not all of it can be read' })).toHaveCount(0);
    await expect(page.locator('.value-raw')).toHaveCount(0);
    await page.getByRole('button', { name: 'Close this savepoint' }).click();
  }
});

test('it works from a plain static host under a sub-path, and the first load is small', async ({ browser }) => {
  const files = sirv(BUILT_APP);
  const served: string[] = [];
  const server = createServer((request, response) => {
    if (!request.url!.startsWith('/tools/explorer/')) return void response.writeHead(404).end();
    request.url = request.url!.slice('/tools/explorer'.length);
    served.push(request.url === '/' ? 'index.html' : request.url);
    files(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const page = await browser.newPage();
  try {
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/tools/explorer/`, {
      waitUntil: 'networkidle',
    });
    expect(served.reduce((sum, path) => sum + gzipSync(readFileSync(join(BUILT_APP, path))).length, 0)).toBeLessThan(
      250_000,
    );
    await expect(page.locator('meta[http-equiv=Content-Security-Policy]')).toHaveAttribute(
      'content',
      /default-src 'none'/,
    );
    await openSample(page, /An int must become a long/);
    await expectProfiles(page, '2,000');
  } finally {
    await page.close();
    server.close();
  }
});

test('the server sends its policy, and nothing but the app', async ({ appUrl, request }) => {
  expect(new URL(appUrl).hostname).toBe('127.0.0.1');
  expect((await request.get(appUrl)).headers()['content-security-policy']).toContain("default-src 'none'");
  for (const path of ['package.json', '..%2fnode/cli.js'])
    expect((await request.get(appUrl + path)).status()).toBe(404);
});
