import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePlan } from '../../src/core/plan/text.ts';
import { CLI, PROJECT, run, scratch } from '../package/support.ts';
import { CODE_BLOCK, filesIn, read } from './markdown.ts';

/** `…` stands for any text within a line, and alone on a line for any lines. */
function patternOf(shown: string[]) {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = shown.map((line) => (line === '…' ? '(.*\\n)*' : `${line.split('…').map(literal).join('.*')}\\n`));
  return new RegExp(`^${lines.join('')}$`);
}

/** A terminal that starts in a stand-in for the clone, with a home of its own. */
class Terminal {
  private readonly home = scratch();
  folder = scratch();

  constructor() {
    for (const name of ['public', 'e2e', 'examples']) symlinkSync(join(PROJECT, name), join(this.folder, name));
  }

  type(command: string) {
    const script = `savepoint-explorer() { "$NODE" "$CLI" "$@"; }\nexec 2>&1\ntrap 'pwd >&3' EXIT\n${command}`;
    const { status, stdout, output } = run('bash', ['-c', script], {
      cwd: this.folder,
      env: { PATH: process.env.PATH, HOME: this.home, NODE: process.execPath, CLI },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    });
    this.folder = output[3]!.trim();
    return { status, printed: stdout.replaceAll('\r\n', '\n') };
  }
}

test.each(['README.md', ...filesIn('docs/guides', /\.md$/)])('the commands of %s do what it shows', (page) => {
  const text = read(page);
  const terminal = new Terminal();
  expect(text).toContain('```console');
  for (const { 1: language, 2: body, index } of text.matchAll(CODE_BLOCK)) {
    const file = /as\s`([\w.]+)`:\s*$/.exec(text.slice(0, index))?.[1];
    if (file) writeFileSync(join(terminal.folder, file), body!);
    if (language !== 'console') continue;
    for (const step of body!.split(/^\$ /m).slice(1)) {
      const [command, ...shown] = step.trimEnd().split('\n');
      const { status, printed } = terminal.type(command!);
      expect(status, `${command}\n${printed}`).toBe(Number(/# exits with (\d)$/.exec(command!)?.[1] ?? 0));
      if (shown.length > 0) expect(printed, command).toMatch(patternOf(shown));
    }
  }
});

test('every plan in the reference is valid', () => {
  const blocks = filesIn('docs/reference', /\.md$/).flatMap((page) => [...read(page).matchAll(CODE_BLOCK)]);
  const plans = blocks.map(([, , body]) => body!).filter((body) => /^\{\s*"version"/.test(body));
  expect(plans).not.toHaveLength(0);
  for (const plan of plans) expect(() => parsePlan(plan, 'plan.json'), plan).not.toThrow();
});
