import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const MARKUP = '<img src=x onerror=alert(1)>';

/** A formula, markup, a link, a table's cell, and sequences that would clear a terminal or turn its text around. */
export const HOSTILE = `=1+1${MARKUP}[a](x.html)|\x1b[2J\x9b2J\u202e\x07\x7f`;

// Each pair has the same length, so that all sizes and offsets in the file hold. A string's length is stored plus one.
const REPLACEMENTS = [
  ['com.acme.Dog', '<img src=x>\x1b'],
  ['weight', '@<b>\x1bc'],
  ['\x03k2', '\x03=1'],
  ['\x03k3', '\x03\x1bc'],
] as const;

/** Writes a savepoint with hostile text in a uid, a state's name, a value, keys, a class's name and a field's name. */
export function writeHostileSavepoint(folder: string) {
  const [plan, savepoint] = [join(folder, 'hostile.json'), join(folder, 'savepoint')];
  const operator = 'dd8c578440f364ae91f6a13afdef87fa';
  const states = [{ operator, state: 'dog', to: HOSTILE, set: [{ key: 'k1', field: 'name', value: HOSTILE }] }];
  mkdirSync(folder, { recursive: true });
  writeFileSync(plan, JSON.stringify({ version: 1, operators: [{ from: operator, to: HOSTILE }], states }));
  const input = inProject('e2e/fixtures/evolution/int-to-long/savepoint-2.2.0');
  execFileSync(process.execPath, [inProject('dist/node/cli.js'), 'migrate', input, '--plan', plan, '--out', savepoint]);
  const metadata = join(savepoint, '_metadata');
  const bytes = REPLACEMENTS.reduce((text, [from, to]) => text.replaceAll(from, to), readFileSync(metadata, 'latin1'));
  writeFileSync(metadata, bytes, 'latin1');
  return savepoint;
}
