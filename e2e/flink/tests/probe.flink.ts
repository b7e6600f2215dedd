import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { probeAnswers, probeJob } from '../../../src/cli/probe.ts';
import { parseProbed } from '../../../src/core/job/probed.ts';
import { declaredStates, storedStates, unknowns } from '../../support/declarations.ts';
import { openFolder } from '../../support/fixtures.ts';
import { compileClasses, FLINK_VERSIONS, project, runJava, scratch, writeSources } from '../support/index.ts';
import { flinkLib, kafkaJars } from '../support/jobs.ts';
import { type ProbedJob, probedJobs, TRESPASSES } from './jobs/probed-jobs.ts';

const QUICK: ProbedJob[] = [
  'Trespassing',
  'Fetching',
  'Local',
  'AfterLocal',
  'Connectors',
  'Kafka',
  'Lazy',
  'Statement',
  'Script',
  'Generic',
  'Collision',
  'Required',
  'Idle',
  'Asynchronous',
];

const codes = ({ gaps }) => gaps.map(({ code }) => code);
const names = ({ states }) => states.map(({ name }) => name).filter((name) => !name.startsWith('_timer_state'));
const stateful = ({ operators }) =>
  Object.fromEntries(operators.filter((one) => names(one).length > 0).map((one) => [one.name, names(one)]));

describe.each(FLINK_VERSIONS)('the probe on Flink %s', (version) => {
  let [lib, classes, folder, connections] = ['', '', '', 0];
  let jobs: Record<ProbedJob, any>;
  const operator = (job: ProbedJob, uid: string) => jobs[job].operators.find((one) => one.uid === uid);

  beforeAll(async () => {
    [lib, classes, folder] = [
      await flinkLib(version),
      await compileClasses(version, writeSources(probedJobs(version))),
      scratch(),
    ];
    writeFileSync(join(folder, 'kept'), '');
    const server = createServer((socket) => socket.destroy()).on('connection', () => connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const args = [String((server.address() as AddressInfo).port), folder];
    const launches = QUICK.map((name) => ({ mainClass: `jobs.${name}`, args, settings: {} }));
    const { lines } = await probeAnswers([classes, ...(await kafkaJars(version))], launches, lib).finally(() =>
      server.close(),
    );
    jobs = Object.fromEntries(QUICK.map((name, index) => [name, parseProbed(lines[index])])) as typeof jobs;
  });

  test('finds the ids and states of the savepoint that a job of SQL, triggers and a sink takes', async () => {
    const [out, savepoint] = [scratch(), join(scratch(), 'savepoint')];
    await runJava(version, 'probed.Mixed', [out, savepoint]);
    const launch = { mainClass: 'probed.Mixed', args: [out], settings: {} };
    const job = await probeJob([project('target', `probed-${version}`)], launch, lib);
    expect(unknowns(job)).toEqual([]);
    const declared = declaredStates(job);
    // A writer declares the states of older sinks only when it is restored.
    const writer: any = job.operators.find(({ name }) => name!.endsWith('Writer'));
    for (const { name, isLazy } of writer.states) if (isLazy) delete declared[writer.id.value][`operator-list ${name}`];
    expect(declared).toEqual(storedStates(await openFolder(savepoint)));
  });

  test('lists the states of sources and sinks without starting them', () => {
    const [reader, committer] = ['SourceReaderState', 'streaming_committer_raw_states'];
    const writer = ['writer_raw_states', ...(version === '1.20' ? ['end_of_input_state'] : []), committer];
    expect([jobs.Connectors, jobs.Kafka].flatMap(unknowns)).toEqual([]);
    expect(stateful(jobs.Connectors)).toEqual({
      'Source: Custom Source': ['offsets'],
      'Sink: Unnamed': ['buffered'],
      'Source: Sequence Source': [reader],
      'out: Writer': writer,
      'out: Committer': [committer],
      'out: Global Committer': [committer],
      'files: Writer': [...writer, 'bucket-states'],
      'files: Committer': [committer],
    });
    expect(stateful(jobs.Kafka)).toEqual({
      'Source: in': [reader],
      'out: Writer': writer,
      'out: Committer': [committer],
    });
  });

  test('keeps the job from the network, from processes and from files outside its folder', () => {
    expect([connections, readdirSync(folder)]).toEqual([0, ['kept']]);
    for (const uid of [...Object.keys(TRESPASSES), 'swallowed'])
      expect(codes(operator('Trespassing', uid)), uid).toEqual(['refused']);
    expect(operator('Trespassing', 'temporary').gaps).toEqual([]);
    expect(names(operator('Trespassing', 'temporary'))).toEqual(['count']);
    expect(codes(jobs.Fetching)).toEqual(['refused']);
  });

  test('stops at execute, whatever target the job names', () => {
    expect(stateful(jobs.Local)).toEqual({ 'Source: Custom Source': ['offsets'] });
    // It creates the file that the other's finally block would have.
    expect(jobs.AfterLocal.gaps).toEqual([]);
  });

  test('says where a state may be declared later, and why an operator did not open', () => {
    const found = ['eager', 'direct', 'deferred', 'scala', 'throwing'].map((uid) => operator('Lazy', uid));
    expect(found.map(codes)).toEqual([[], ['lazy'], ['lazy'], [], ['thrown']]);
    expect(found.map(names)).toEqual([['count'], [], [], ['count'], ['count']]);
    expect(found[1].gaps[0].at).toMatchObject({ file: 'jobs/Lazy.java', line: 6 });
    expect(found[4].gaps[0].reason).toContain('java.lang.IllegalStateException: no password');
    expect(found[4].failure).toBeUndefined();
  });

  test.runIf(version === '2.2')('opens asynchronous operators, whose TTL depends on the backend', () => {
    const isKnown = (name) => operator('Asynchronous', 'async').states.find((one) => one.name === name).schema.known;
    expect([isKnown('kept'), isKnown('expiring')]).toEqual([true, false]);
    expect(operator('Asynchronous', 'window').gaps).toEqual([]);
    expect(names(operator('Asynchronous', 'window'))).toEqual(['window-contents', 'count']);
  });

  test('takes an INSERT for the job, and says if there are several', () => {
    expect(unknowns(jobs.Statement)).toEqual([]);
    expect(jobs.Statement.operators.flatMap(names)).toContain('accState');
    expect(codes(jobs.Script)).toEqual(['several-jobs']);
  });

  test('calls a failure only what Flink refuses on any machine', () => {
    expect(operator('Generic', 'generic').failure.exception).toBe('java.lang.UnsupportedOperationException');
    expect(jobs.Collision.failure.exception).toBe('java.lang.IllegalArgumentException');
    for (const job of [jobs.Required, jobs.Idle])
      expect(job).toMatchObject({ failure: undefined, gaps: [{ needs: 'arguments' }] });
  });

  test('gives up on code that does not end', async () => {
    const launches = ['jobs.Hanging', 'jobs.Looping'].map((mainClass) => ({ mainClass, args: [], settings: {} }));
    const [hanging, looping] = (await probeAnswers([classes], launches, lib, 20)).lines.map((line) =>
      parseProbed(line),
    );
    expect(hanging.operators.filter(({ uid }) => uid).map(codes)).toEqual([['time'], []]);
    expect(looping.gaps).toMatchObject([{ code: 'time', at: { className: 'jobs.Looping' } }]);
  });
});
