import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { packTar, type TarEntry } from 'modern-tar';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/core/io/errors.ts';
import { printSource } from '../../src/core/java/print-source.ts';
import { fixture } from '../support/fixtures.ts';
import { HOSTILE, writeHostileSavepoint } from '../support/hostile.ts';
import { CLI, cli, PROJECT, run, scratch, whileServing } from './support.ts';

const CONTROL = /[^\P{Cc}\n]|\p{Bidi_Control}/u;
const DOGS = fixture('evolution/int-to-long/savepoint-2.2.0');

describe('hostile names and values stay text', () => {
  const folder = scratch();
  const savepoint = writeHostileSavepoint(folder);
  const classes = ['--classes', fixture('evolution/int-to-long/new')];
  const plan = join(folder, 'drop.json');
  writeFileSync(plan, JSON.stringify({ version: 1, states: [{ operator: HOSTILE, state: HOSTILE, drop: true }] }));

  test.each([
    ['inspect'],
    ['inspect', '--json'],
    ['dump'],
    ['dump', '--state', `no ${HOSTILE}`],
    ['dump', `--${HOSTILE}`],
    ['check', ...classes],
    ['check', ...classes, '--json'],
    ['check', ...classes, '--markdown'],
    ['check', '--backend', HOSTILE],
    ['migrate', '--dry-run', ...classes],
    ['migrate', '--dry-run', '--plan', plan],
    ['kafka', '--operator', `no ${HOSTILE}`],
    ['lookup', 'k1'],
    ['sizes'],
    ['sizes', '--json'],
    ['diff', DOGS],
    ['diff', DOGS, '--json'],
  ])('in the terminal: %s, case %#', (command, ...flags) => {
    const { stdout, stderr } = cli(command, savepoint, ...flags);
    expect(stdout + stderr).toContain('onerror');
    expect(stdout + stderr).not.toMatch(CONTROL);
  });

  test("in the terminal: Kafka's transactional ids", () => {
    const metadata = join(scratch(), '_metadata');
    const stored = readFileSync(fixture('operators/kafka-2.2/_metadata'), 'latin1');
    writeFileSync(metadata, stored.replaceAll('shop', '\xc2\x9b\x1bc'), 'latin1');
    for (const flags of [[], ['--json']]) expect(cli('kafka', metadata, ...flags).stdout).toContain('\\u009b\\u001bc');
  });

  test('in JSON, which still gives them exactly', () => {
    const lines = cli('dump', savepoint).stdout.trim().split('\n');
    const entries = Object.fromEntries(lines.map((line) => JSON.parse(line)).map((entry) => [entry.key, entry]));
    expect(Object.keys(entries).sort()).toEqual(['\x1bc', '=1', 'k1', 'k4']);
    expect(entries.k1).toMatchObject({ state: HOSTILE, value: { name: HOSTILE, '@<b>\x1bc': 12.5 } });
  });

  test('in CSV, where no cell starts a formula', () => {
    const csv = cli('dump', savepoint, '--state', HOSTILE, '--format', 'csv').stdout;
    expect(csv).toContain(`'${HOSTILE}`);
    expect(csv).toContain("'=1,");
    expect(csv).not.toMatch(/(^|,)"?[=+@]/m);
  });

  test('in the Markdown report', () => {
    const report = cli('check', savepoint, ...classes, '--markdown').stdout;
    expect(report).toContain(String.raw`\<img src=x onerror=alert(1)\>\[a\](x.html)\|`);
    expect(report).not.toMatch(/(?<!\\)(<img|<b>|\[a\])/);
  });

  test('in generated Java', () => {
    const type = { kind: 'class', name: 'java.lang.String', args: [] } as const;
    const source = (className: string, name: string, value: string) => {
      const field = { name, type, access: 'public', initial: { known: true, value } } as const;
      return printSource([{ name: className, kind: 'class', access: 'public', fields: [field], methods: [] }])[0]!.text;
    };
    expect(source('Dog', 'name', '"; int x; //\\u0022\n\x9b')).toContain(
      String.raw`name = "\"; int x; //\\u0022\012\u009b";`,
    );
    expect(() => source('Dog', 'a; static { run(); } int b', '')).toThrow(InputError);
    expect(() => source('Dog {} class Cat', 'name', '')).toThrow(InputError);
  });
});

describe('the server', () => {
  test('listens on loopback alone', () => {
    const hook = join(scratch(), 'hook.cjs');
    writeFileSync(
      hook,
      `const { prototype } = require('node:net').Server;
       const { listen } = prototype;
       prototype.listen = function (...given) {
         return listen.apply(this, given).on('listening', () => process.exit(console.log(this.address().address)));
       };`,
    );
    expect(run(process.execPath, ['--require', hook, CLI, '--port', '0']).stdout).toBe('127.0.0.1\n');
  });

  test('serves the built app, and nothing beside it or in the working folder', async () => {
    const home = scratch();
    cpSync(join(PROJECT, 'dist'), join(home, 'dist'), { recursive: true });
    writeFileSync(join(home, 'package.json'), '{ "type": "module" }');
    for (const decoy of ['decoy.txt', 'dist/decoy.txt']) writeFileSync(join(home, decoy), 'decoy');
    await whileServing(home, [process.execPath, 'dist/node/cli.js', '--port', '0'], async (url) => {
      // Unlike fetch, this sends a path as it is.
      const status = (path: string) =>
        new Promise((resolve) => get(url, { path }, (response) => resolve(response.resume().statusCode)));
      expect(await status('/index.html')).toBe(200);
      for (const up of [
        '/',
        '/../',
        '/../../',
        '/%2e%2e/',
        '/..%2f',
        '/..\\',
        '/assets/../../',
        `/${home}/`,
        '/%00',
        '/%',
      ])
        expect(await status(`${up}decoy.txt`), up).toBe(404);
    });
  });
});

describe('nothing outside the input is reached', () => {
  /** A savepoint whose first data file has been moved out, to `home/decoy`, where it would be read without a fault. */
  function withDecoy() {
    const home = scratch();
    const input = join(home, 'in');
    cpSync(join(PROJECT, 'public/samples/new-jar/savepoint'), input, { recursive: true });
    const name = readdirSync(input).find((each) => each !== '_metadata')!;
    renameSync(join(input, name), join(home, 'decoy'));
    return { home, input, name, decoy: join(home, 'decoy') };
  }

  function expectMissing(input: string, path: string) {
    expect(cli('dump', input)).toMatchObject({ status: 3, stderr: expect.stringContaining(`${path} is missing`) });
  }

  const utf = (text: string) => `\0${String.fromCharCode(text.length)}${text}`;

  test.each(['relative', 'absolute'])('by a path in _metadata that is %s', (kind) => {
    const { input, name, decoy } = withDecoy();
    const metadata = join(input, '_metadata');
    const path = kind === 'relative' ? '../decoy' : `file:${decoy}`;
    const stored = readFileSync(metadata, 'latin1');
    const at = stored.indexOf(`\x06${utf(name)}`);
    const size = stored.slice(at + 3 + name.length, at + 11 + name.length);
    const handle = kind === 'relative' ? `\x06${utf(path)}${size}` : `\x02${size}${utf(path)}`;
    writeFileSync(metadata, stored.slice(0, at) + handle + stored.slice(at + 11 + name.length), 'latin1');
    expectMissing(input, path);
  });

  test('by a link in a folder', () => {
    const { input, name, decoy } = withDecoy();
    symlinkSync(decoy, join(input, name));
    expectMissing(input, name);
  });

  async function tarOf(folder: string, extra: TarEntry) {
    const entries = readdirSync(folder).map((name) => {
      const body = readFileSync(join(folder, name));
      return { header: { name, size: body.length }, body };
    });
    const archive = join(scratch(), 'in.tar');
    writeFileSync(archive, await packTar([...entries, extra]));
    return archive;
  }

  test.each(['symlink', 'link'] as const)('by a %s in an archive', async (type) => {
    const { input, name, decoy } = withDecoy();
    expectMissing(await tarOf(input, { header: { name, type, linkname: decoy, size: 0 } }), name);
  });

  test.each([
    ['../decoy', 2],
    ['HOME/decoy', 0],
  ])('by an entry named %s', async (name, status) => {
    const home = scratch();
    mkdirSync(join(home, 'work'));
    writeFileSync(join(home, 'decoy'), 'untouched');
    const archive = await tarOf(DOGS, { header: { name: name.replace('HOME', home), size: 1 }, body: 'x' });
    const cwd = join(home, 'work');
    const finished = run(process.execPath, [CLI, 'migrate', archive, '--out', 'out'], { cwd, env: { TMPDIR: cwd } });
    expect(finished.status).toBe(status);
    expect(readFileSync(join(home, 'decoy'), 'utf8')).toBe('untouched');
    expect(readdirSync(cwd, { recursive: true })).toEqual(status === 0 ? ['out', 'out/_metadata'] : []);
  });
});
