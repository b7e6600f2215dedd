import { spawn, spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(PROJECT, 'dist/node/cli.js');

const root = realpathSync(mkdtempSync(join(tmpdir(), 'package-test-')));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new empty folder outside the checkout. */
export const scratch = () => mkdtempSync(join(root, 'work-'));

// `npm run` and the test runner leave settings of this checkout in the environment, which a user would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|npm_config_local_prefix|NODE_ENV)/.test(name)),
);

export const run = (command: string, args: readonly string[], options: SpawnSyncOptions = {}) =>
  spawnSync(command, args, { env, maxBuffer: 1 << 28, ...options, encoding: 'utf8' });

export const cli = (...args: string[]) => run(process.execPath, [CLI, ...args]);

/** The standard output of a command that has no reason to fail. */
export function output(cwd: string, command: string, ...args: string[]) {
  const { status, stdout, stderr } = run(command, args, { cwd });
  expect(status, `${command} ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

/** The names of the subcommands, so that a new one is tested without being listed. */
export const commandNames = () =>
  Array.from(cli('--help').stdout.matchAll(/^ {2}([a-z-]+) \[options\]/gm), ([, name]) => name!);

/** Runs a command that prints a URL, and ends it with all that it started once `visit` is done. */
export async function whileServing(cwd: string, [command, ...args]: string[], visit: (url: string) => Promise<void>) {
  const server = spawn(command!, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of createInterface(server.stdout)) {
    if (line.startsWith('http://')) return visit(line).finally(() => process.kill(-server.pid!));
  }
  throw new Error(`${command} ended without printing a URL.`);
}
