// Installs the dependencies unless each is already there in the version that package-lock.json names.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const readJson = (path) => JSON.parse(readFileSync(new URL(path, root), 'utf8'));

const isInstalled = ([path, { version, optional }]) =>
  existsSync(new URL(`${path}/package.json`, root)) ? readJson(`${path}/package.json`).version === version : optional;

const packages = Object.entries(readJson('package-lock.json').packages).filter(([path]) => path !== '');
if (!packages.every(isInstalled)) {
  console.error('Installing the dependencies with npm ci.');
  // On Windows npm is a batch file, which only a shell runs.
  const { status } = spawnSync('npm ci --include=dev --no-audit --no-fund', {
    cwd: root,
    stdio: 'inherit',
    shell: true,
  });
  process.exit(status ?? 1);
}
