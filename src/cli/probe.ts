import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { InputError } from '../core/api/io.ts';
import {
  isGiven,
  type JobDeclaration,
  type JobLaunch,
  parseProbed,
  readClassFile,
  type SnapshotRegistry,
} from '../core/api/probe.ts';
import { readClassFiles } from './classes.ts';
import {
  argumentFile,
  compile,
  findJdk,
  type FlinkLib,
  javaEnvironment,
  type Jdk,
  QUICK_START,
  readFlinkLib,
  shippedClasses,
  toolOf,
} from './jdk.ts';

/** The guard is a security manager, which JDK 24 no longer has. */
const RELEASES = { oldest: 11, newest: 23 };
const SECONDS = 90;
/** For the JVM to start, and to report an overrun by itself. */
const GRACE_SECONDS = 20;
const KEPT_ERROR_CHARS = 2000;

/** What Flink's own start scripts open, for Kryo and for its closure cleaner. */
const OPENED =
  'lang lang.reflect util util.concurrent util.concurrent.atomic util.concurrent.locks io net nio text time'
    .split(' ')
    .map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`);

export interface ProbeOptions {
  /** With the plugins' serializers. */
  readonly registry?: SnapshotRegistry | undefined;
  /** The time limit of the job. */
  readonly seconds?: number | undefined;
}

async function guardingJdk(): Promise<Jdk> {
  const jdk = await findJdk();
  if (jdk.release >= RELEASES.oldest && jdk.release <= RELEASES.newest) return jdk;
  const why =
    jdk.release < RELEASES.oldest ? 'is too old' : "cannot keep the job's code from the network and your files";
  throw new InputError(
    `--flink-lib needs a JDK from ${RELEASES.oldest} to ${RELEASES.newest}: JDK ${jdk.release} in ${jdk.home} ${why}. Set JAVA_HOME to another.`,
  );
}

/** What `--classes` names, as a class path. A loose class file may lie anywhere, so it is copied to its package's folder. */
async function classPathOf(paths: readonly string[], jdk: Jdk, flink: FlinkLib, into: string): Promise<string[]> {
  const files = readClassFiles(paths).map(({ name }) => name);
  const given = (extension: 'java' | 'class' | 'jar'): string[] =>
    files.filter((name) => isGiven(name, extension)).map((name) => resolve(name));
  mkdirSync(into);
  for (const file of given('class')) {
    const { name } = readClassFile(readFileSync(file), file).model;
    cpSync(file, join(into, `${name.replaceAll('.', '/')}.class`), { dereference: true });
  }
  const folders = paths.filter((path) => statSync(path).isDirectory()).map((path) => resolve(path));
  const classPath = [into, ...given('jar'), ...folders];
  // A project's folder holds its sources beside what was built from them.
  if (given('java').length > 0 && given('class').length + given('jar').length === 0)
    await compile(jdk, "The job's source", given('java'), flink.jars, into);
  return classPath;
}

/** Runs the JVM to its end, and gives what it said about a failure of its own. */
async function runJvm(jdk: Jdk, args: string, seconds: number): Promise<string> {
  const child = spawn(toolOf(jdk, 'java'), [args], { stdio: ['pipe', 'ignore', 'pipe'], env: javaEnvironment() });
  const limit = setTimeout(() => child.kill('SIGKILL'), seconds * 1000);
  let errors = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (errors = (errors + text).slice(-KEPT_ERROR_CHARS)));
  await once(child, 'close').finally(() => clearTimeout(limit));
  return child.killed ? 'it ran past the time limit' : errors.replaceAll(/^WARNING: .*\n/gm, '').trim();
}

export interface ProbeAnswers {
  /** One for each launch, as far as the JVM got. */
  readonly lines: readonly string[];
  /** What the JVM said about a failure of its own. */
  readonly failure: string;
}

/** Probes several launches of the same classes in one JVM. */
export async function probeAnswers(
  classPaths: readonly string[],
  launches: readonly (JobLaunch & { readonly mainClass: string })[],
  flinkLib: string,
  seconds = SECONDS,
): Promise<ProbeAnswers> {
  const flink = readFlinkLib(flinkLib);
  const jdk = await guardingJdk();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'savepoint-explorer-probe-')));
  try {
    const [writable, request] = [join(scratch, 'job'), join(scratch, 'request.json')];
    const answers = join(writable, 'answers.jsonl');
    mkdirSync(writable);
    const classPath = await classPathOf(classPaths, jdk, flink, join(scratch, 'classes'));
    writeFileSync(request, JSON.stringify({ classPath, launches, millis: seconds * 1000 }));
    const args = argumentFile(join(scratch, 'java.args'), [
      ...QUICK_START,
      ...OPENED,
      // JDK 11 would take the word for the name of a class.
      ...(jdk.release > RELEASES.oldest ? ['-Djava.security.manager=allow'] : []),
      '-Xmx1g',
      '-XX:MaxMetaspaceSize=1g',
      `-XX:ErrorFile=${join(writable, 'crash.log')}`,
      `-Djava.io.tmpdir=${writable}`,
      '-Djava.awt.headless=true',
      '-Dlog4j2.loggerContextFactory=org.apache.logging.log4j.simple.SimpleLoggerContextFactory',
      '-cp',
      [await shippedClasses('probe', jdk, flink, scratch), ...flink.jars].join(delimiter),
      'savepointexplorer.probe.Probe',
      request,
      answers,
    ]);
    const failure = await runJvm(jdk, args, seconds * launches.length + GRACE_SECONDS);
    return { lines: existsSync(answers) ? readFileSync(answers, 'utf8').split('\n').slice(0, -1) : [], failure };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** What real Flink makes of the job. `joinDeclarations` adds what only reading its classes finds. */
export async function probeJob(
  classPaths: readonly string[],
  launch: JobLaunch,
  flinkLib: string,
  { registry, seconds }: ProbeOptions = {},
): Promise<JobDeclaration> {
  const { mainClass, args, settings } = launch;
  if (mainClass === undefined) return { operators: [], gaps: [{ reason: 'no main class is named', needs: 'main' }] };
  const { lines, failure } = await probeAnswers(classPaths, [{ mainClass, args, settings }], flinkLib, seconds);
  if (lines[0]) return parseProbed(lines[0], registry);
  return {
    mainClass,
    operators: [],
    gaps: [{ reason: `the JVM ended without an answer${failure && `: ${failure}`}` }],
  };
}
