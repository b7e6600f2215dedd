import type { Job } from '../io/progress.ts';
import { isSynchronousForSt } from '../savepoint/layouts/rocksdb/async-api.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { EntryError } from '../migrate/entry-error.ts';
import { BlockedError, tryEntries } from '../migrate/export.ts';
import { makeNewJob } from '../job/target-job.ts';
import type { Tally } from '../migrate/log.ts';
import { lossesOfTallies } from '../migrate/losses/loss.ts';
import type { NewJob } from '../job/model.ts';
import { operatorRule } from '../plan/rules.ts';
import { EMPTY_PLAN } from '../plan/schema.ts';
import { LEAVES_FORST, NEEDS_HEAP_TIMERS, planMigration } from '../migrate/planning.ts';
import type { Backend, Blocker, ExportReport, Finding, Report } from '../model/report.ts';
import { checkSavepoint } from './check.ts';
import { DataFacts } from './scan-cache.ts';
import { scanForCheck, surveyEntries } from './scan.ts';

/** The writer mends these for every export: it writes canonical streams, and a `_metadata` that the target reads. */
const MENDED_BY_WRITING = new Set(['layout', 'defect', 'metadata-version']);
/** The export's own ledger tells of these. */
const NOTED_BY_EXPORT = new Set([
  'in-flight-records',
  'raw-state',
  'schema-unused',
  'version-unknown',
  'key-code-changed',
  'sql-plan',
]);

/** The check with all the entries that it depends on read. */
export async function checkFully(
  savepoint: Savepoint,
  newJob: NewJob,
  backend: Backend | undefined,
  job: Job,
  facts = new DataFacts(),
): Promise<Report> {
  await scanForCheck(savepoint, newJob, facts, job);
  return checkSavepoint(savepoint, newJob, { backend, facts, job });
}

/** What Flink would still find wrong with the export, which is judged like any savepoint. */
async function findingsInResult(savepoint: Savepoint, newJob: NewJob, job: Job, facts: DataFacts): Promise<Finding[]> {
  await surveyEntries(savepoint, facts, job);
  const { result, newKnowledge } = await planMigration(savepoint, newJob);
  const exported = { ...result, knowledge: newKnowledge };
  const { sources } = newJob.plan;
  const same = { ...newJob.input, flink: newJob.flink, classes: newJob.complete ? newJob.classes : undefined };
  const report = await checkFully(
    exported,
    await makeNewJob(exported, {
      ...same,
      writtenWith: savepoint.knowledge,
      plan: { ...EMPTY_PLAN, ...(sources && { sources }) },
    }),
    undefined,
    job,
    new DataFacts(!facts.foundDamage),
  );
  return [report, ...report.states]
    .flatMap(({ problems }) => problems)
    .filter(({ code }) => !MENDED_BY_WRITING.has(code) && !NOTED_BY_EXPORT.has(code));
}

const refused = (blockers: readonly Blocker[]): ExportReport => ({
  restores: false,
  blockers,
  doubts: [],
  effects: [],
});

/** With no backend chosen, the one that wrote the checkpoint is taken to restore the export. */
function forStDoubts({ knowledge, operators }: Savepoint, { plan }: NewJob): Blocker[] {
  const message = `${NEEDS_HEAP_TIMERS}. If another backend will restore it, choose that one (--backend).`;
  return operators
    .filter((operator) => operatorRule(plan, operator).drop !== true)
    .filter(({ states }) =>
      isSynchronousForSt(
        states.flatMap(({ pieces }) => pieces),
        knowledge.flinkMajor,
      ),
    )
    .map(({ id }) => ({ operator: id, message, mends: [] }));
}

/** Tries the export on every entry, without writing. Throws `InputError` for a wrong plan. */
export async function checkExport(
  savepoint: Savepoint,
  newJob: NewJob,
  job: Job,
  facts = new DataFacts(),
  backend?: Backend,
): Promise<ExportReport> {
  if (savepoint.problems.length > 0) {
    const message = 'Not all of the savepoint can be read, so it cannot be exported.';
    return { restores: null, blockers: [], doubts: [{ message, mends: [] }], effects: [] };
  }
  let tallies: readonly Tally[];
  try {
    tallies = await tryEntries(savepoint, newJob, job);
  } catch (error) {
    if (error instanceof BlockedError) return refused(error.blockers);
    if (error instanceof EntryError) return refused([{ message: error.message, mends: [] }]);
    throw error;
  }
  const left = await findingsInResult(savepoint, newJob, job, facts);
  const blockers = left.filter(({ severity }) => severity === 'failure');
  const doubts = [
    ...tallies
      .filter(
        ({ kind, unit, count, message }) =>
          message === LEAVES_FORST || (kind === 'doubt' && (unit === undefined || count > 0)),
      )
      .map(({ operator, state, path, message }): Blocker => ({ operator, state, path, message, mends: [] })),
    ...left.filter(({ severity }) => severity === 'doubt'),
    ...(backend ? [] : forStDoubts(savepoint, newJob)),
  ];
  const losses = lossesOfTallies(newJob.plan, tallies);
  const effects = tallies.flatMap(({ kind, operator, state, path, message, unit, count }) =>
    kind === 'doubt' ? [] : [{ kind, operator, state, path, message, ...(unit !== undefined && { unit, count }) }],
  );
  return { restores: blockers.length > 0 ? false : doubts.length > 0 ? null : true, blockers, doubts, losses, effects };
}

/** With an export, the answer is that of the export. What Flink does by itself stays beside it. */
export function withExport(report: Report, exported: ExportReport): Report {
  return { ...report, restores: exported.restores, losses: exported.losses ?? [], export: exported };
}
