import { exactMillis } from '../families/basic/times.ts';
import type { Progress } from '../io/progress.ts';
import { sumOf } from '../io/source.ts';
import type { Selection } from '../model/entry.ts';
import { operatorLabel } from '../model/operator-id.ts';
import { isoTime } from '../query/display.ts';
import { type MetadataShare, metadataShares as sharesOf } from '../query/sizes/metadata.ts';
import { type OperatorSizes, type Sizes, SizeScan } from '../query/sizes/sizes.ts';
import type { StateSizes } from '../query/sizes/state-meter.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { findOperator, selectStates } from '../savepoint/select.ts';
import type { Call } from './types.ts';

/** What `sizes --json` prints. */
export interface SizeReport extends Sizes {
  readonly metadata: { readonly bytes: number; readonly shares: readonly MetadataShare[] };
}

/** The latest time of a value that a TTL has expired. `now` is a time as a person types it. */
export function expiredBy(ttlMillis: number, now: string | undefined): number {
  return (now === undefined ? Date.now() : Number(exactMillis(now))) - ttlMillis;
}

export async function sizeReport(
  savepoint: Savepoint,
  selection: Selection,
  expired: number | undefined,
  progress: Progress,
): Promise<SizeReport> {
  const sizes = await new SizeScan(savepoint, selectStates(savepoint, selection), expired).run(progress);
  const metadata = { bytes: savepoint.files.metadata.size, shares: sharesOf(savepoint) };
  return { ...sizes, problems: [...savepoint.problems, ...sizes.problems], metadata };
}

export function shareName(savepoint: Savepoint, { operator, what }: MetadataShare): string {
  return operator ? `${what}, of ${operatorLabel(findOperator(savepoint, operator))}` : what;
}

const timeText = (millis: number): string => isoTime(BigInt(millis)) ?? 'the end of time';

/** Between which times a state's timers are due or its values were last touched, and how many those are. */
export function timeRange({ times }: StateSizes): { from: string; to: string; count: number } | undefined {
  if (!times?.spans[0]) return undefined;
  return {
    from: timeText(times.spans[0].start),
    to: timeText(times.spans.at(-1)!.start + times.width),
    count: sumOf(times.spans.map(({ count }) => count)),
  };
}

export const metadataShares = ({ savepoint }: Call): MetadataShare[] => sharesOf(savepoint);

/** The operators that were measured to their end, by id, so that neither Cancel nor another selection loses them. */
const measured = new WeakMap<Savepoint, Map<string, Sizes>>();

const OPERATORS_IN_OVERVIEW = 200;

/** The page of the whole savepoint has no charts, and thousands of operators must cross threads at each update. */
function withoutCharts(operator: OperatorSizes): OperatorSizes {
  const spread = { ...operator.spread, subtasks: [], keyGroups: [] };
  return { ...operator, spread, states: operator.states.map((state) => ({ ...state, spread, times: undefined })) };
}

/** Of one operator, or of the largest ones. */
export async function sizes({ savepoint, progress }: Call<Sizes>, operator: string | undefined): Promise<Sizes> {
  const known = measured.get(savepoint) ?? new Map<string, Sizes>();
  measured.set(savepoint, known);
  const earlier = [...known].flatMap(([id, sizes]) => (id === (operator ?? id) ? [sizes] : []));
  const missing = selectStates(savepoint, { operator }).filter((state) => !known.has(state.operator.id));
  const scan = new SizeScan(savepoint, missing);
  const soFar = (): Sizes => {
    const all = [...earlier, scan.soFar()];
    const operators = all
      .flatMap((sizes) => sizes.operators)
      .sort((left, right) => right.storedBytes - left.storedBytes);
    return {
      operators: operator === undefined ? operators.slice(0, OPERATORS_IN_OVERVIEW).map(withoutCharts) : operators,
      problems: all.flatMap(({ problems }) => problems),
    };
  };
  progress.publish(soFar);
  try {
    await scan.run(progress);
    return soFar();
  } finally {
    const { operators, problems } = scan.soFar();
    for (const one of operators.filter(({ isComplete }) => isComplete))
      known.set(one.id, { operators: [one], problems: problems.filter((problem) => problem.operator === one.id) });
  }
}
