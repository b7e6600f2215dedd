// Makes sure that the browser tests have a Chromium, and fails if none can be had.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { findBrowser } from './find-browser.mjs';

const isDebianRoot = process.getuid?.() === 0 && existsSync('/etc/debian_version');

const WAYS = [
  ["Downloading Playwright's Chromium", 'npx playwright install --no-shell chromium'],
  ...(isDebianRoot
    ? [
        [
          "Installing Debian's Chromium",
          'apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium fonts-dejavu-core',
        ],
      ]
    : []),
];

let browser = findBrowser();
for (const [action, command] of WAYS) {
  if (browser) break;
  console.error(`No Chromium or Chrome was found. ${action}: ${command}`);
  spawnSync(command, { stdio: 'inherit', shell: true });
  browser = findBrowser();
}

if (!browser) {
  console.error('The browser tests need Chromium or Chrome. Install one, or name it in CHROME_BIN.');
  process.exit(1);
}
console.error(`The browser tests use ${browser}.`);
