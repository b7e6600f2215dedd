import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fixture } from '../support/fixtures.ts';
import { CLI, cli, commandNames, PROJECT, run, scratch } from './support.ts';

const SHOP = join(PROJECT, 'public/samples/int-to-long/savepoint');
const DOGS = fixture('evolution/int-to-long/savepoint-2.2.0');

const inShell = (script: string, ...args: string[]) => run('bash', ['-c', script, '-', process.execPath, CLI, ...args]);

test('the help of every command has examples', () => {
  expect(commandNames()).toEqual(expect.arrayContaining(['inspect', 'dump', 'check', 'migrate']));
  for (const words of [[], ...commandNames().map((name) => [name])])
    expect(cli(...words, '--help').stdout).toContain(['Examples:\n  savepoint-explorer', ...words].join(' '));
});

test('dump | head ends quietly', () => {
  const { status, stdout, stderr } = inShell('set -o pipefail; "$@" | head -1', 'dump', SHOP);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(JSON.parse(stdout)).toHaveProperty('value');
});

describe('bad input ends with status 2 and its cause', () => {
  const folder = scratch();
  const file = (name: string, text: string) => (writeFileSync(join(folder, name), text), join(folder, name));

  test.each([
    ['an unknown command', ['dunp', DOGS], /unknown command/],
    ['an unknown flag', ['dump', DOGS, '--stat', 'dog'], /unknown option/],
    ['a missing path', ['inspect', join(folder, 'absent')], /absent does not exist/],
    ['an empty folder', ['inspect', scratch()], /no _metadata/],
    ['a foreign file', ['dump', file('notes.txt', 'This is no savepoint.')], /notes\.txt, at byte 0/],
    ['an unknown state', ['dump', DOGS, '--state', 'cat'], /cat/],
    ['broken source', ['check', DOGS, '--classes', file('Dog.java', 'class Dog {')], /Dog\.java/],
    ['a broken jar', ['check', DOGS, '--classes', file('job.jar', 'PK')], /job\.jar is not a jar/],
    ['a broken plan', ['migrate', DOGS, '--dry-run', '--plan', file('plan.json', '{')], /plan\.json is not valid/],
    ['a missing plan', ['migrate', DOGS, '--dry-run', '--plan', join(folder, 'absent.json')], /absent\.json/],
    ['a folder in use', ['migrate', DOGS, '--out', folder], /not empty/],
  ])('%s', (_, args, cause) => {
    const { status, stdout, stderr } = cli(...args);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(cause);
    expect(stderr).not.toMatch(/Internal error|\n +at /);
  });
});

/** Migrates a copy of the shop, and runs `code` in that process as it makes its first file, with a pause after it. */
function migrateWith(code: string) {
  const cwd = scratch();
  cpSync(SHOP, join(cwd, 'in'), { recursive: true });
  writeFileSync(
    join(cwd, 'hook.cjs'),
    `const fs = require('node:fs');
     const { open } = fs.promises;
     let first;
     fs.promises.open = async (...given) => {
       await (first ??= new Promise((resume) => { ${code}; setTimeout(resume, 500); }));
       return open(...given);
     };`,
  );
  const finished = run(process.execPath, ['--require', './hook.cjs', CLI, 'migrate', 'in', '--out', 'out'], { cwd });
  return { ...finished, leftOutput: existsSync(join(cwd, 'out')) };
}

test('progress shows on a terminal, and only there', () => {
  expect(migrateWith('process.stderr.isTTY = true').stderr).toMatch(/Writing state \d+%/);
  expect(migrateWith('')).toMatchObject({ status: 0, stderr: '', leftOutput: true });
});

describe('an export leaves nothing after', () => {
  test('SIGINT', () => {
    expect(migrateWith("process.kill(process.pid, 'SIGINT')")).toMatchObject({ status: 130, leftOutput: false });
  });

  test('a change of its input', () => {
    expect(migrateWith("for (const name of fs.readdirSync('in')) fs.appendFileSync('in/' + name, 'x')")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('changed while it was being read'),
      leftOutput: false,
    });
  });

  test.each([
    ['a state file', SHOP],
    ['_metadata', DOGS],
  ])('running out of room in %s', (_, input) => {
    const out = join(scratch(), 'out');
    const { status, stderr } = inShell('ulimit -f 2; exec "$@"', 'migrate', input, '--out', out);
    expect({ status, leftOutput: existsSync(out) }).toEqual({ status: 2, leftOutput: false });
    expect(stderr).toContain('file too large');
  });
});
