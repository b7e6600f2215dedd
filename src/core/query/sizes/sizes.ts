import type { Progress } from '../../io/progress.ts';
import { sumOf } from '../../io/source.ts';
import type { RocksDbBatch } from '../../savepoint/layouts/rocksdb/part.ts';
import { streamsOfOperator } from '../../savepoint/metadata/model.ts';
import type { Problem, StateReader } from '../../savepoint/part.ts';
import type { Operator, Savepoint, State } from '../../savepoint/savepoint.ts';
import { scanStates } from '../../savepoint/scan.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import { type Amount, type Spread, SpreadMeter } from './spread.ts';
import { StateMeter, type StateSizes } from './state-meter.ts';

export interface OperatorSizes extends Amount {
  readonly id: string;
  readonly uid: string | null;
  /** As `_metadata` gives it: compressed, with headers, the coordinator and any dead entries. */
  readonly storedBytes: number;
  readonly spread: Spread;
  readonly states: readonly StateSizes[];
  readonly isComplete: boolean;
}

export interface Sizes {
  /** Those that the scan has reached. */
  readonly operators: readonly OperatorSizes[];
  readonly problems: readonly Problem[];
}

/** Meters each state of one operator, and all of them together. */
class OperatorMeter {
  readonly meters = new Map<State, StateMeter>();
  readonly spread: SpreadMeter;

  constructor(
    private readonly operator: Operator,
    states: readonly State[],
    { decoding }: Savepoint,
    expiredBy: number | undefined,
  ) {
    this.spread = new SpreadMeter(operator.maxParallelism);
    // Dead bytes also come with batches that have no entries, which a scan does not pass on.
    const watched = new Map<StateReader, { reader: StateReader; meters: Map<number, StateMeter> }>();
    for (const original of states) {
      const meter = new StateMeter({ operator, state: original }, decoding, expiredBy);
      const views = original.views.map((view) => {
        if (view.reader.layout !== 'rocksdb') return view;
        if (!watched.has(view.reader)) watched.set(view.reader, watchDeadBytes(view.reader));
        const { reader, meters } = watched.get(view.reader)!;
        meters.set(view.index, meter);
        return { ...view, reader };
      });
      this.meters.set({ ...original, views }, meter);
    }
  }

  summary(isComplete: boolean): OperatorSizes {
    const { operator } = this;
    const states = Array.from(this.meters.values(), (meter) => meter.summary());
    return {
      id: operator.id,
      uid: operator.uid,
      storedBytes: storedBytesOf(operator),
      entries: sumOf(states.map(({ entries }) => entries)),
      bytes: sumOf(states.map(({ bytes }) => bytes)),
      spread: this.spread.summary(operator.subtasks.map(({ index }) => index)),
      states: states.sort((left, right) => right.bytes - left.bytes),
      isComplete,
      hasUncounted: states.some(({ hasUncounted }) => hasUncounted),
    };
  }
}

export const storedBytesOf = (operator: Operator): number => sumOf(streamsOfOperator(operator).map(({ size }) => size));

function watchDeadBytes(original: StateReader): { reader: StateReader; meters: Map<number, StateMeter> } {
  const meters = new Map<number, StateMeter>();
  const reader: StateReader = {
    ...original,
    async *read(query) {
      for await (const batch of original.read(query) as AsyncIterable<RocksDbBatch>) {
        meters.get(batch.state)!.deadBytes += batch.deadBytes;
        yield batch;
      }
    },
  };
  return { reader, meters };
}

/** One pass over the selected states, largest operator first. */
export class SizeScan {
  private readonly waiting: [Operator, State[]][];
  private readonly operators: OperatorSizes[] = [];
  private readonly problems: Problem[] = [];
  private current: OperatorMeter | undefined;

  /** `expiredBy` is in epoch milliseconds: now, less the TTL. */
  constructor(
    private readonly savepoint: Savepoint,
    selected: readonly SelectedState[],
    private readonly expiredBy?: number,
  ) {
    const grouped = new Map(selected.map(({ operator }) => [operator, [] as State[]]));
    for (const { operator, state } of selected) grouped.get(operator)!.push(state);
    const sizes = new Map(Array.from(grouped.keys(), (operator) => [operator, storedBytesOf(operator)]));
    this.waiting = [...grouped].sort(([left], [right]) => sizes.get(right)! - sizes.get(left)!);
  }

  soFar(): Sizes {
    const { operators, current, problems } = this;
    return { operators: [...operators, ...(current ? [current.summary(false)] : [])], problems: [...problems] };
  }

  /** Only one run may be under way. */
  async run(progress: Progress): Promise<Sizes> {
    const { savepoint, waiting } = this;
    const label = 'Measuring';
    const parts = new Set(
      waiting.flatMap(([, states]) => states.flatMap(({ views }) => views.map(({ reader }) => reader))),
    );
    progress.begin(label, sumOf(Array.from(parts, ({ size }) => size)));
    const whole: Progress = { begin: () => {}, advance: (units) => progress.advance(units) };
    for (; waiting.length > 0; waiting.shift()) {
      const [operator, states] = waiting[0]!;
      const { meters, spread } = (this.current = new OperatorMeter(operator, states, savepoint, this.expiredBy));
      const selected = Array.from(meters.keys(), (state) => ({ operator, state }));
      const problems: Problem[] = [];
      const onProblem = (problem: Problem): void => void problems.push(problem);
      for await (const [{ state, view }, batch] of scanStates(savepoint, selected, {
        progress: whole,
        label,
        onProblem,
      }))
        spread.add(view.subtask, batch.keyGroup, meters.get(state)!.add(view, batch));
      for (const meter of meters.values()) meter.endView();
      const summary = this.current.summary(true);
      const uncounted = summary.states.filter(({ hasUncounted }) => hasUncounted).map(({ name }) => name);
      if (uncounted.length > 0) {
        const message = `Some entries of ${uncounted.join(', ')} cannot be told apart, so their number is not known.`;
        onProblem({ message, operator: operator.id, states: uncounted });
      }
      for (const { name, unreadable } of summary.states.filter((state) => state.unreadable > 0)) {
        const message = `${unreadable} entries of ${name} are not decoded far enough to tell their times.`;
        onProblem({ message, operator: operator.id, states: [name] });
      }
      this.operators.push(summary);
      this.problems.push(...problems);
      this.current = undefined;
    }
    return this.soFar();
  }
}
