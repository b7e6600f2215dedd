import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { scratch } from './process.ts';

/** Runs the page's tests of one file whose titles match, and gives the folder in which they left their exports. */
export async function exportsOfPage(file: string, titles: string): Promise<string> {
  const exports = scratch('page');
  const playwright = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const args = ['test', file, '--grep', titles, '--output', scratch('results')];
  await promisify(execFile)(process.execPath, [playwright, ...args], {
    env: { ...process.env, PAGE_EXPORTS: exports },
  });
  return exports;
}
