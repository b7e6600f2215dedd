import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from '@playwright/test';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

// Windows opens a window for `--version`. Elsewhere it shows up a stub, or a browser that lacks its libraries.
const runs = (path) =>
  existsSync(path) && (process.platform === 'win32' || spawnSync(path, ['--version']).status === 0);

/** The path of a Chromium or Chrome that runs: the one in CHROME_BIN, the machine's, or else Playwright's. */
export function findBrowser() {
  const { CHROME_BIN, PATH = '', PROGRAMFILES, LOCALAPPDATA } = process.env;
  return [
    CHROME_BIN,
    ...NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name))),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    '/Applications/Chromium.app/Contents/MacOS/Chromium',
    ...[PROGRAMFILES, LOCALAPPDATA].map((folder) => folder && join(folder, 'Google/Chrome/Application/chrome.exe')),
    chromium.executablePath(),
  ].find((path) => path && runs(path));
}
