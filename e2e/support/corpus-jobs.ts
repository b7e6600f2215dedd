import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readClassFiles } from '../../src/cli/classes.ts';
import { flinkClasspath } from '../flink/support/java.ts';
import { scratch } from '../flink/support/process.ts';
import { COMPILE_EACH_LINE } from './classes.ts';
import { shared } from './fixtures.ts';

export const corpus = (path: string) => shared(`corpus/jobs/${path}`);
export const bases = readdirSync(corpus('bases'));
export const cases = readdirSync(corpus('cases'));
export const specOf = (name: string) =>
  JSON.parse(
    readFileSync(corpus(bases.includes(name) ? `bases/${name}/base.json` : `cases/${name}/case.json`), 'utf8'),
  );

/** A folder with the class files of each of these bases and cases, under its name. */
export async function compileJobs(names: string[]) {
  const out = scratch('jobs');
  const classpath = await flinkClasspath('1.20');
  const input = names.map((name) => {
    const sources = readClassFiles([corpus(bases.includes(name) ? `bases/${name}/src` : `cases/${name}/new`)]);
    const options = ['-nowarn', '-proc:none', '--release', '11', '-cp', classpath, '-d', join(out, name)];
    return [...options, ...sources.map((file) => file.name)].join('\t');
  });
  writeFileSync(join(out, 'Compile.java'), COMPILE_EACH_LINE);
  execFileSync('java', ['-XX:TieredStopAtLevel=1', join(out, 'Compile.java')], {
    input: input.join('\n'),
    stdio: 'pipe',
  });
  return out;
}
