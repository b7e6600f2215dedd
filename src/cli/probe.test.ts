import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readFlinkLib, shippedClasses } from './jdk.ts';
import { probeJob } from './probe.ts';

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), 'probe-'))));
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function filled(name: string, files: Record<string, string>): string {
  mkdirSync(join(folder, name), { recursive: true });
  for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, name, file), text, { mode: 0o755 });
  return join(folder, name);
}

const lib = (...jars: string[]) => filled('lib', Object.fromEntries(jars.map((jar) => [jar, ''])));
const probe = () => probeJob(['job.jar'], { mainClass: 'Job', args: [], settings: {} }, lib('flink-dist-1.20.1.jar'));

/** Its `java` only says what it is, and its `javac` compiles nothing. */
function jdk(release: number, hasCompiler = true) {
  const home = join(folder, 'jdk');
  const java = `#!/bin/sh\necho '    java.home = ${home}\n    java.specification.version = ${release}' >&2`;
  filled('jdk/bin', { java, ...(hasCompiler && { javac: '#!/bin/sh' }) });
  vi.stubEnv('JAVA_HOME', home);
  return { home, release };
}

test('a missing JDK is one message', async () => {
  vi.stubEnv('JAVA_HOME', '');
  vi.stubEnv('PATH', folder);
  await expect(probe()).rejects.toThrow(/^--flink-lib needs a JDK, but there is no working java on the PATH\. .*$/);
  jdk(17, false);
  await expect(probe()).rejects.toThrow(/^--flink-lib needs a JDK, but the Java in .* has no compiler/);
});

test('a JDK that cannot guard the job is refused', async () => {
  jdk(24);
  await expect(probe()).rejects.toThrow(/from 11 to 23: JDK 24 in .* cannot keep the job's code from the network/);
});

test('a lib folder holds one Flink, whose own jar comes last', () => {
  expect(() => readFlinkLib(lib('log4j-api-2.17.1.jar'))).toThrow('holds no flink-dist jar');
  const { version, jars } = readFlinkLib(lib('flink-dist-2.2.0.jar', 'flink-table-runtime-2.2.0.jar'));
  expect([version, jars.at(-1)]).toEqual([{ major: 2, minor: 2 }, join(folder, 'lib/flink-dist-2.2.0.jar')]);
  expect(() => readFlinkLib(lib('flink-dist-1.20.1.jar'))).toThrow('several versions of Flink: 1.20, 2.2');
});

test('compiled classes are kept only in a cache that nobody else can write to', async () => {
  const [home, scratch] = [filled('cache', {}), filled('scratch', {})];
  chmodSync(home, 0o700);
  vi.stubEnv('XDG_CACHE_HOME', home);
  const classes = () => shippedClasses('probe', jdk(17), flink, scratch);
  const flink = readFlinkLib(lib('flink-dist-1.20.1.jar'));
  const cache = join(home, 'savepoint-explorer');
  expect([await classes(), await classes()]).toEqual(Array(2).fill(join(cache, readdirSync(cache)[0])));
  chmodSync(cache, 0o777);
  expect(await classes()).toBe(join(scratch, readdirSync(scratch)[0]));
});
