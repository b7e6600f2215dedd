import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readClassFiles } from '../../src/cli/classes.ts';
import { COMPILE_EACH_LINE, classesAt, described } from '../support/classes.ts';
import { shared } from '../support/fixtures.ts';

const folders = readdirSync(shared('corpus/evolution'))
  .map((name) => shared(`corpus/evolution/${name}/new`))
  .filter((folder) => existsSync(folder) && readdirSync(folder).some((name) => name.endsWith('.java')));
const sourcesIn = (folder: string) =>
  readClassFiles([folder]).flatMap(({ name }) => (name.endsWith('.java') ? name : []));

test('the new classes of the corpus read alike from source and from class files', async () => {
  const out = mkdtempSync(join(tmpdir(), 'classes-'));
  onTestFinished(() => rmSync(out, { recursive: true }));
  const needsOnlyJdk = (file: string) =>
    !/\b(org\.apache|lombok|com\.esotericsoftware)\b/.test(readFileSync(file, 'utf8'));
  const cases = folders.filter((folder) => sourcesIn(folder).every(needsOnlyJdk));
  expect(cases.length).toBeGreaterThan(30);
  writeFileSync(join(out, 'Compile.java'), COMPILE_EACH_LINE);
  const input = cases
    .map((folder, at) => ['-proc:none', '-d', join(out, `${at}`), ...sourcesIn(folder)].join('\t'))
    .join('\n');
  execFileSync('java', ['-XX:TieredStopAtLevel=1', join(out, 'Compile.java')], { input });
  for (const [at, folder] of cases.entries()) {
    const source = await classesAt(folder);
    const compiled = await classesAt(join(out, `${at}`));
    expect.soft(described(source, source.names()), folder).toEqual(described(compiled, source.names()));
  }
});
