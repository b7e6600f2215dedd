import type { Progress } from '../../core/io/progress.ts';
import type { Condition } from '../../core/plan/conditions.ts';
import type { DataFormat } from '../../core/query/data/export-data.ts';
import type { CompareOptions, Diff } from '../../core/query/diff/diff.ts';
import { parseConditions } from '../../core/query/filter/condition-text.ts';
import { compileFilter } from '../../core/query/filter/filter.ts';
import { type Lookup, lookUp } from '../../core/query/lookup.ts';
import { findState, type StateRef } from '../../core/query/overview.ts';
import type { MetadataShare } from '../../core/query/sizes/metadata.ts';
import type { OperatorSizes, Sizes } from '../../core/query/sizes/sizes.ts';
import type { Problem } from '../../core/savepoint/part.ts';
import type { Savepoint } from '../../core/savepoint/savepoint.ts';
import { selectStates } from '../../core/savepoint/select.ts';
import type { WorkerProgress } from '../jobs.ts';
import type { RowsRef } from '../pagers.ts';
import { ScratchFile } from '../scratch.ts';
import { currentSavepoint } from '../session.ts';
import { type MetadataChoice, openSource, type Source } from './open.ts';

export interface CompareRequest {
  readonly other: Source;
  readonly otherIsBefore: boolean;
  readonly pairs: CompareOptions['pairs'];
}

/** The operators that were measured to their end, by id, so that neither Cancel nor another selection loses them. */
const measured = new WeakMap<Savepoint, Map<string, Sizes>>();

const OPERATORS_IN_OVERVIEW = 200;
const SAMPLES = 10;

/** The page of the whole savepoint has no charts, and thousands of operators must cross threads at each update. */
function withoutCharts(operator: OperatorSizes): OperatorSizes {
  const spread = { ...operator.spread, subtasks: [], keyGroups: [] };
  return { ...operator, spread, states: operator.states.map((state) => ({ ...state, spread, times: undefined })) };
}

/** The browser reads it while it downloads, so it stays until the next one is made. */
let lastData: ScratchFile | undefined;

/** Filters, data export, sizes, key lookup and comparison. */
export const queryCalls = {
  /** Throws what is wrong with the conditions, for this state. */
  async checkConditions(_progress: Progress, state: StateRef, where: string): Promise<Condition[]> {
    const savepoint = currentSavepoint();
    compileFilter(findState(savepoint, state), { where }, savepoint.decoding);
    return parseConditions(where);
  },

  async exportData(
    progress: Progress,
    rows: RowsRef,
    format: DataFormat,
  ): Promise<{ file: File; problems: Problem[] }> {
    const { exportData } = await import('../../core/query/data/export-data.ts');
    const savepoint = currentSavepoint();
    const selected = findState(savepoint, rows.state);
    const problems = savepoint.problems.filter(
      ({ operator, states }) => operator === selected.operator.id && (states?.includes(rows.state.name) ?? true),
    );
    const options = { format, filter: rows.filter ?? {}, progress, onProblem: (one: Problem) => problems.push(one) };
    await lastData?.remove();
    const scratch = (lastData = await ScratchFile.create());
    const encoder = new TextEncoder();
    try {
      // Without a byte order mark, Excel reads CSV in the system's code page.
      if (format === 'csv') scratch.append(encoder.encode('\uFEFF'));
      for await (const data of exportData(savepoint, [selected], options))
        scratch.append(typeof data === 'string' ? encoder.encode(data) : data);
      return { file: await scratch.finish(), problems };
    } catch (error) {
      await scratch.remove();
      throw error;
    }
  },

  lookUp(progress: WorkerProgress<Lookup>, key: string, operator: string | undefined): Promise<Lookup> {
    const savepoint = currentSavepoint();
    return lookUp(savepoint, selectStates(savepoint, { operator }), key, progress, (soFar) => progress.publish(soFar));
  },

  async metadataShares(_progress: Progress): Promise<MetadataShare[]> {
    return (await import('../../core/query/sizes/metadata.ts')).metadataShares(currentSavepoint());
  },

  /** Of one operator, or of the largest ones. */
  async sizes(progress: WorkerProgress<Sizes>, operator: string | undefined): Promise<Sizes> {
    const { SizeScan } = await import('../../core/query/sizes/sizes.ts');
    const savepoint = currentSavepoint();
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
  },

  /** Gives no `diff` until one of several `choices` is named. */
  async compare(
    progress: WorkerProgress<Diff>,
    { other, otherIsBefore, pairs }: CompareRequest,
  ): Promise<{ choices: readonly MetadataChoice[]; diff?: Diff }> {
    const { compareSavepoints } = await import('../../core/query/diff/diff.ts');
    const own = currentSavepoint();
    const { choices, savepoint } = await openSource(progress, other);
    if (!savepoint) return { choices };
    const [before, after] = otherIsBefore ? [savepoint, own] : [own, savepoint];
    const onStart = (soFar: () => Diff): void => progress.publish(soFar);
    return { choices, diff: await compareSavepoints(before, after, { progress, pairs, samples: SAMPLES, onStart }) };
  },
};
