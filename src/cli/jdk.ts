import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { InputError } from '../core/api/io.ts';
import { type FlinkVersion, parseFlinkVersion } from '../core/api/probe.ts';

// The person's JDK and Flink, and the Java of src/jvm compiled with them.

const execute = promisify(execFile);

/** Short runs are faster without the optimising compiler. */
export const QUICK_START = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-XX:-UsePerfData'];

/** Options in these would reach a JVM past its command line, and could load an agent or switch a guard off. */
const JAVA_OPTIONS = new Set(['JAVA_TOOL_OPTIONS', '_JAVA_OPTIONS', 'JDK_JAVA_OPTIONS', 'JDK_JAVAC_OPTIONS']);

export const javaEnvironment = (): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !JAVA_OPTIONS.has(name)));

export interface Jdk {
  readonly home: string;
  /** The feature release, such as 17. */
  readonly release: number;
}

export const toolOf = ({ home }: Jdk, name: 'java' | 'javac'): string =>
  join(home, 'bin', process.platform === 'win32' ? `${name}.exe` : name);

/** The one in JAVA_HOME, or else on the PATH, as Flink's own scripts choose. */
export async function findJdk(): Promise<Jdk> {
  const { JAVA_HOME } = process.env;
  const missing = (found: string): InputError =>
    new InputError(
      `--flink-lib needs a JDK, but ${found}. Install JDK 17 and set JAVA_HOME to it, or leave out --flink-lib.`,
    );
  const java = JAVA_HOME ? join(JAVA_HOME, 'bin', 'java') : 'java';
  const { stderr } = await execute(java, ['-XshowSettings:properties', '-version'], { env: javaEnvironment() }).catch(
    () => ({ stderr: '' }),
  );
  const home = /^\s*java\.home = (.*)$/m.exec(stderr)?.[1];
  const release = /^\s*java\.specification\.version = (?:1\.)?(\d+)/m.exec(stderr)?.[1];
  if (!home || !release)
    throw missing(JAVA_HOME ? `JAVA_HOME (${JAVA_HOME}) has no working java` : 'there is no working java on the PATH');
  const jdk = { home, release: Number(release) };
  if (!existsSync(toolOf(jdk, 'javac'))) throw missing(`the Java in ${home} has no compiler`);
  return jdk;
}

export interface FlinkLib {
  readonly version: FlinkVersion;
  readonly jars: readonly string[];
}

const FLINK_JAR = /(?:^|[\\/])flink-(?:dist|runtime)(?:_[\d.]+)?-(\d+\.\d+)[^\\/]*\.jar$/;

/** The jars of a distribution's `lib` folder, in the order of Flink's scripts: by name, and flink-dist last. */
export function readFlinkLib(path: string): FlinkLib {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`${path} is not a folder.`);
  const folder = existsSync(join(path, 'lib')) && existsSync(join(path, 'bin')) ? resolve(path, 'lib') : resolve(path);
  const jars = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jar'))
    .sort((left, right) => Number(FLINK_JAR.test(left)) - Number(FLINK_JAR.test(right)) || (left < right ? -1 : 1));
  const versions = [...new Set(jars.flatMap((name) => FLINK_JAR.exec(name)?.[1] ?? []))];
  if (versions.length === 0)
    throw new InputError(`${path} holds no flink-dist jar. Give the lib folder of a Flink distribution.`);
  if (versions.length > 1) throw new InputError(`${path} holds several versions of Flink: ${versions.join(', ')}.`);
  return { version: parseFlinkVersion(versions[0]!), jars: jars.map((name) => join(folder, name)) };
}

/** Arguments for `java` or `javac` in a file, since a class path can be longer than a command line may be. */
export function argumentFile(file: string, args: readonly string[]): string {
  writeFileSync(file, args.map((arg) => JSON.stringify(arg)).join('\n'));
  return `@${file}`;
}

/** `what` names the sources in the message of a failure. */
export async function compile(
  jdk: Jdk,
  what: string,
  sources: readonly string[],
  classPath: readonly string[],
  into: string,
): Promise<void> {
  const options = ['-nowarn', '-proc:none', '-encoding', 'UTF-8', '-Xmaxerrs', '3', '-cp', classPath.join(delimiter)];
  const file = argumentFile(join(into, 'javac.args'), [...options, '-d', into, ...sources]);
  try {
    await execute(toolOf(jdk, 'javac'), [...QUICK_START.map((flag) => `-J${flag}`), file], { env: javaEnvironment() });
  } catch (error) {
    throw new InputError(`${what} does not compile with this Flink:\n${(error as { stderr: string }).stderr.trim()}`, {
      cause: error,
    });
  }
}

/** Classes in the cache are run, so it is used only if nobody else can write to it. */
function privateCache(): string | undefined {
  const { XDG_CACHE_HOME } = process.env;
  try {
    const parent = XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : join(homedir(), '.cache');
    const cache = join(parent, 'savepoint-explorer');
    mkdirSync(cache, { recursive: true, mode: 0o700 });
    const isPrivate = [statSync(parent), lstatSync(cache)].every(
      (stats) =>
        stats.isDirectory() && (!process.getuid || (stats.uid === process.getuid() && (stats.mode & 0o022) === 0)),
    );
    return isPrivate ? cache : undefined;
  } catch {
    return undefined;
  }
}

/** The classes of a folder of src/jvm, from the person's cache, or compiled into `scratch` where there is none. */
export async function shippedClasses(name: string, jdk: Jdk, flink: FlinkLib, scratch: string): Promise<string> {
  // Both src/cli and dist/node are two folders below the package.
  const folder = join(fileURLToPath(import.meta.url), '../../../src/jvm', name);
  const sources = readdirSync(folder)
    .sort()
    .map((file) => join(folder, file));
  const jars = flink.jars.map((jar) => [jar, statSync(jar).size, statSync(jar).mtimeMs]);
  const inputs = JSON.stringify([jdk, jars, sources.map((file) => readFileSync(file, 'utf8'))]);
  const parent = privateCache() ?? scratch;
  const classes = join(parent, `${name}-${createHash('sha256').update(inputs).digest('hex').slice(0, 32)}`);
  if (existsSync(classes)) return classes;
  const fresh = mkdtempSync(join(parent, 'compiling-'));
  try {
    await compile(jdk, `The ${name}`, sources, flink.jars, fresh);
    renameSync(fresh, classes);
  } catch (error) {
    // Another run may have got there first.
    if (!existsSync(classes)) throw error;
  } finally {
    rmSync(fresh, { recursive: true, force: true });
  }
  return classes;
}
