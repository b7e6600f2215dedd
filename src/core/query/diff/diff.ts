import { WINDOW_BYTES } from '../../io/cursor.ts';
import { ExplorerError, InputError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import { sameBytes } from '../../io/reader.ts';
import { operatorLabel } from '../../model/operator-id.ts';
import { streamsOfKeyed } from '../../savepoint/metadata/keyed-handle.ts';
import type { StreamHandle } from '../../savepoint/metadata/stream-handle.ts';
import type { Problem } from '../../savepoint/part.ts';
import type { Operator, Savepoint } from '../../savepoint/savepoint.ts';
import { findOperator } from '../../savepoint/select.ts';
import { storedBytesOf } from '../sizes/sizes.ts';
import { type DiffOptions, StateComparison, type StateDiff, type StateSide } from './state.ts';

export interface OperatorSide extends Pick<Operator, 'id' | 'uid' | 'name' | 'parallelism' | 'maxParallelism'> {
  readonly storedBytes: number;
}

export interface OperatorDiff {
  /** Absent on the side that lacks the operator. */
  readonly before?: OperatorSide | undefined;
  readonly after?: OperatorSide | undefined;
  /** What differs beside the states, such as `the coordinator's state`. It is compared as bytes. */
  readonly others: string[];
  readonly states: readonly StateDiff[];
}

export interface Diff {
  readonly operators: readonly OperatorDiff[];
  readonly problems: readonly Problem[];
  /**
   * `equal` is the same entries with equal values, under other schemas, ids or max parallelism. Parallelism, layout
   * and compression make no difference. `unknown` is for a comparison that is unfinished, or that could not read all.
   */
  readonly outcome: 'same' | 'equal' | 'different' | 'unknown';
}

export interface CompareOptions extends Partial<Omit<DiffOptions, 'job'>> {
  readonly progress: Progress;
  /** Operators whose uid changed, each by its uid or id before and after. */
  readonly pairs?: readonly (readonly [before: string, after: string])[] | undefined;
  /** Is given the result as it fills. */
  readonly onStart?: (soFar: () => Diff) => void;
}

type Pair = readonly [before: Operator | undefined, after: Operator | undefined];

const DEFAULTS = { samples: 5, memoryBytes: 48_000_000 };

const OTHER_STREAMS: Readonly<Record<string, (operator: Operator) => StreamHandle[]>> = {
  "the coordinator's state": ({ coordinator }) => (coordinator ? [coordinator] : []),
  'raw state': ({ subtasks }) =>
    subtasks.flatMap(({ rawOperator, rawKeyed, readers }) => [
      ...(rawOperator ? [rawOperator.stream] : []),
      ...(rawKeyed && !readers.rawKeyed ? streamsOfKeyed(rawKeyed) : []),
    ]),
  'records in flight': ({ subtasks }) =>
    subtasks.flatMap(({ inputChannels, outputChannels }) =>
      [...inputChannels, ...outputChannels].map(({ stream }) => stream),
    ),
};

function pairOperators(before: Savepoint, after: Savepoint, named: CompareOptions['pairs'] = []): Pair[] {
  const matchingParts = new Map<Operator, Operator>();
  const unpaired = new Map(after.operators.map((operator) => [operator.id, operator]));
  for (const names of named) {
    const [old, next] = [findOperator(before, names[0]), findOperator(after, names[1])];
    if (matchingParts.has(old) || !unpaired.delete(next.id))
      throw new InputError(`${operatorLabel(old)} or ${operatorLabel(next)} is in more than one pair.`);
    matchingParts.set(old, next);
  }
  const pairs = before.operators.map((old): Pair => {
    const next = matchingParts.get(old) ?? unpaired.get(old.id);
    if (next) unpaired.delete(next.id);
    return [old, next];
  });
  return [...pairs, ...Array.from(unpaired.values(), (next): Pair => [undefined, next])];
}

function sideOf(operator: Operator | undefined): OperatorSide | undefined {
  if (!operator) return undefined;
  const { id, uid, name, parallelism, maxParallelism } = operator;
  return { id, uid, name, parallelism, maxParallelism, storedBytes: storedBytesOf(operator) };
}

function statesOf({ decoding }: Savepoint, operator: Operator | undefined): Map<string, StateSide> {
  return new Map(operator?.states.map((state) => [`${state.name}\0${state.kind}`, { operator, state, decoding }]));
}

async function sameStreams(
  savepoints: readonly Savepoint[],
  handles: readonly StreamHandle[][],
  progress: Progress,
): Promise<boolean> {
  const [left, right] = handles.map((streams, side) =>
    streams.filter(({ size }) => size > 0).map((stream) => savepoints[side]!.files.open(stream)),
  );
  if (left!.length !== right!.length || left!.some(({ size }, at) => size !== right![at]!.size)) return false;
  for (const [at, source] of left!.entries()) {
    for (let offset = 0; offset < source.size; offset += WINDOW_BYTES) {
      const length = Math.min(WINDOW_BYTES, source.size - offset);
      if (!sameBytes(await source.read(offset, length), await right![at]!.read(offset, length))) return false;
      await progress.advance(0);
    }
  }
  return true;
}

function outcomeOf(operators: readonly OperatorDiff[]): Diff['outcome'] {
  const states = operators.flatMap((operator) => operator.states);
  const isLopsided = ({ before, after }: OperatorDiff | StateDiff): boolean => !before || !after;
  if (
    operators.some((operator) => operator.others.length > 0) ||
    states.some((state) => isLopsided(state) || state.added + state.removed + state.changed > 0)
  )
    return 'different';
  const isReshaped =
    states.some(({ schema, equal }) => schema.length + equal > 0) ||
    operators.some(({ before, after }) => before?.id !== after?.id || before?.maxParallelism !== after?.maxParallelism);
  return isReshaped ? 'equal' : 'same';
}

export async function compareSavepoints(before: Savepoint, after: Savepoint, given: CompareOptions): Promise<Diff> {
  const options = { ...DEFAULTS, ...given };
  const problems = Object.entries({ before, after }).flatMap(([side, savepoint]) =>
    savepoint.problems.map(
      (problem): Problem => ({ ...problem, message: `In the savepoint ${side}: ${problem.message}` }),
    ),
  );
  const work = pairOperators(before, after, given.pairs).map((pair) => {
    const [old, next] = [statesOf(before, pair[0]), statesOf(after, pair[1])];
    const comparisons = [...new Set([...old.keys(), ...next.keys()])].map(
      (id) => new StateComparison(old.get(id), next.get(id), options),
    );
    const states = comparisons.map(({ diff }) => diff);
    const diff: OperatorDiff = { before: sideOf(pair[0]), after: sideOf(pair[1]), others: [], states };
    return { pair, comparisons, diff };
  });
  const operators = work.map(({ diff }) => diff);
  given.onStart?.(() => ({ operators, problems, outcome: 'unknown' }));
  for (const { pair, comparisons, diff } of work) {
    for (const comparison of comparisons) await comparison.run((problem) => problems.push(problem));
    if (pair[0] && pair[1] && pair[0].finished !== pair[1].finished) diff.others.push('whether it has finished');
    for (const [what, streamsOf] of Object.entries(OTHER_STREAMS)) {
      try {
        const handles = pair.map((operator) => (operator ? streamsOf(operator) : []));
        if (!(await sameStreams([before, after], handles, given.progress))) diff.others.push(what);
      } catch (error) {
        if (!(error instanceof ExplorerError)) throw error;
        problems.push({ message: error.message, operator: (pair[1] ?? pair[0])!.id });
      }
    }
  }
  const masters = [before, after].map(({ metadata }) => metadata.masterStates);
  if (masters[0]!.length !== masters[1]!.length || masters[0]!.some((bytes, at) => !sameBytes(bytes, masters[1]![at]!)))
    problems.push({ message: 'The state of master hooks differs, and is not decoded.' });
  return { operators, problems, outcome: problems.length > 0 ? 'unknown' : outcomeOf(operators) };
}
