import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { CLI, expect } from './support.ts';

/** What `dump` prints for a folder or an archive. */
export const dumped = (path: string) =>
  execFileSync(process.execPath, [CLI, 'dump', path], { encoding: 'utf8', maxBuffer: 1 << 28 });

export const showExport = (page: Page) => page.getByRole('button', { name: 'Export', exact: true }).click();

/** A headless browser has no picker, so it is answered with a folder of the origin's private file system. */
export function stubFolderPicker(page: Page) {
  return page.evaluate(() => {
    const showDirectoryPicker = async () =>
      (await navigator.storage.getDirectory()).getDirectoryHandle('picked', { create: true });
    Object.assign(window, { showDirectoryPicker });
  });
}

/** The files of that folder, in base64. */
export function pickedFiles(page: Page) {
  return page.evaluate(async () => {
    const files: Record<string, string> = {};
    for await (const [name, handle] of await (await navigator.storage.getDirectory()).getDirectoryHandle('picked')) {
      const bytes = new Uint8Array(await (await (handle as FileSystemFileHandle).getFile()).arrayBuffer());
      files[name] = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
    }
    return files;
  });
}

/** From the open dialog, into `folder` on the disk. */
export async function exportToFolder(page: Page, folder: string) {
  await stubFolderPicker(page);
  await page.getByRole('button', { name: 'Save to a folder' }).click();
  await expect(page.getByText('Exported to picked.')).toBeVisible();
  mkdirSync(folder, { recursive: true });
  for (const [name, data] of Object.entries(await pickedFiles(page))) writeFileSync(join(folder, name), data, 'base64');
}

/** From the open dialog. Gives the name that the browser offered. */
export async function exportToZip(page: Page, path: string) {
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Download as a zip' }).click();
  await (await download).saveAs(path);
  return (await download).suggestedFilename();
}
