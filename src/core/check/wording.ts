import { undecided } from '../families/evolution/loss.ts';
import { placeText } from '../model/place.ts';
import { toJson, type Value } from '../model/value.ts';
import type { Backend, Blocker, Failure, Finding, Fix, Loss, Moment, Offenders } from '../plan/finding.ts';
import type { ExportReport, Report, StateReport } from './report.ts';

// The sentences that the terminal, Markdown and the page share.

const BACKEND_NAMES: Readonly<Record<Backend, string>> = { heap: 'heap', rocksdb: 'RocksDB' };

const WHEN: Readonly<Record<Moment, string>> = {
  restore: 'at the restore',
  declare: 'on declaring the state',
  access: 'on reading an entry',
  write: 'on writing or checkpointing an entry',
};

const counted = (count: number, one: string, many: string): string => `${count} ${count === 1 ? one : many}`;

export const answerWord = (restores: boolean | null): string =>
  restores === null ? 'cannot be judged' : restores ? 'restores' : 'fails';

function lossClause(losses: readonly Loss[] | undefined): string {
  const open = new Set(undecided(losses).map(({ name }) => name)).size;
  return open > 0 ? `, with ${counted(open, 'loss that is', 'losses that are')} not accepted` : '';
}

export function headline({ byItself, flink, backends, states, losses, export: exported, withoutData }: Report): string {
  const subject = withoutData ? "the old job's state" : 'this savepoint';
  const lost = exported ? '' : lossClause(losses);
  const target = `Flink ${flink} (${backends.map((backend) => BACKEND_NAMES[backend]).join(' and ')})`;
  const affected = states.filter(({ restores }) => restores === byItself).length;
  const share = affected > 0 ? `: ${affected} of ${counted(states.length, 'state', 'states')}` : '';
  if (byItself === null) return `Whether ${target} restores ${subject} cannot be judged${share}${lost}.`;
  return byItself ? `${target} restores ${subject}${lost}.` : `${target} does not restore ${subject}${share}.`;
}

export function exportHeadline({ restores, blockers, losses }: ExportReport): string {
  if (restores === null) return `Whether an export with the plan restores cannot be judged${lossClause(losses)}.`;
  return restores
    ? `An export with the plan restores${lossClause(losses)}.`
    : `An export with the plan does not: ${counted(blockers.length, 'problem is', 'problems are')} left.`;
}

function failureText({ failsAt, exception }: Failure): string {
  return exception === undefined ? `fails or misreads ${WHEN[failsAt]}` : `fails ${WHEN[failsAt]} with ${exception}`;
}

/** One line for each of the backends, or one for all if they agree. */
export function consequences({ fails }: Finding, backends: readonly Backend[]): string[] {
  if (!fails) return [];
  const texts = backends.map((backend) => (fails[backend] ? failureText(fails[backend]) : 'this is no obstacle'));
  if (new Set(texts).size === 1 && fails[backends[0]!]) return [`It ${texts[0]}`];
  return backends.map((backend, index) => `On ${BACKEND_NAMES[backend]} ${fails[backend] ? 'it ' : ''}${texts[index]}`);
}

/** The lines under a loss: how much, its name, and how to accept it. */
export function lossDetails({ name, count, unit, accepted }: Loss): string[] {
  return [
    count === undefined ? `How many ${unit} cannot be told` : `${unit}: ${count}`,
    accepted ? `Accepted as ${name}` : `If it is meant: --accept-loss ${name}`,
  ];
}

export function offendersText({ count, keys }: Offenders): string {
  if (count === 0) return 'No entry is concerned';
  return `${counted(count, 'entry', 'entries')}: ${keys.join(', ')}${count > keys.length ? ', …' : ''}`;
}

/** What to add to a plan file. Nothing for a mend that any export makes. */
export function patchText({ patch, asks }: Fix): string | undefined {
  const members = toJson(patch as Value).slice(1, -1);
  return members === '' ? undefined : `${members}${asks ? `, with "${asks}"` : ''}`;
}

/** Failures that the judged backends do not meet are left out. */
export function relevant(
  { problems, warnings }: Pick<Report, 'problems' | 'warnings'>,
  backends: readonly Backend[],
): Finding[] {
  return [...problems.filter(({ fails }) => !fails || backends.some((backend) => fails[backend])), ...warnings];
}

const ID_START = 8;

/** Names repeat, so one comes with the start of the id. */
export function operatorName({ operators }: Report, id: string): string {
  const { uid, name } = operators.find((operator) => operator.id === id) ?? {};
  return uid ?? (name ? `${name} (${id.slice(0, ID_START)})` : id);
}

export const stateName = (report: Report, { operator, state }: StateReport): string =>
  `${operatorName(report, operator)} / ${state}`;

export function placeName(report: Report, { operator, state, path }: Omit<Blocker, 'message' | 'mends'>): string {
  return placeText({ operator: operator && operatorName(report, operator), state, path }, 'report');
}

/** Changed fields that no finding speaks of. */
export function quietChanges({ fields, problems, warnings }: StateReport): StateReport['fields'] {
  const told = new Set([...problems, ...warnings].map(({ path }) => path));
  const hasInner = (path: string): boolean => fields.some((field) => field.path.startsWith(`${path}.`));
  return fields.filter(
    ({ path, change }) => change !== 'unchanged' && !told.has(path) && !(change === 'changed-within' && hasInner(path)),
  );
}
