import { sumOf } from '../../io/source.ts';
import type { KeyGroupRange } from '../../savepoint/metadata/keyed-handle.ts';

/** Bytes are those of the serialized keys and values, before compression and without a layout's framing. */
export interface Amount {
  entries: number;
  bytes: number;
  /** Some entries could not be told apart. Their bytes count, and `entries` is only a least number. */
  hasUncounted?: boolean | undefined;
}

export interface Spread {
  readonly subtasks: readonly (Amount & { readonly subtask: number })[];
  /** Every key group, with neighbours joined where there are many. Empty for operator state. */
  readonly keyGroups: readonly (Amount & KeyGroupRange)[];
  /** Single key groups, the heaviest first. */
  readonly heaviest: readonly (Amount & { readonly keyGroup: number })[];
  /** The heaviest key group's bytes over the mean of all. */
  readonly skew: number;
}

const MOST_RANGES = 128;
const HEAVIEST = 5;

function addUp(total: Amount, { entries, bytes, hasUncounted }: Amount): Amount {
  total.entries += entries;
  total.bytes += bytes;
  if (hasUncounted) total.hasUncounted = true;
  return total;
}

export class SpreadMeter {
  private readonly subtasks = new Map<number, Amount>();
  private readonly groups = new Map<number, Amount>();

  constructor(private readonly maxParallelism: number) {}

  add(subtask: number, keyGroup: number, amount: Amount): void {
    const addTo = (amounts: Map<number, Amount>, at: number): unknown =>
      amounts.set(at, addUp(amounts.get(at) ?? { entries: 0, bytes: 0 }, amount));
    addTo(this.subtasks, subtask);
    if (keyGroup >= 0 && keyGroup < this.maxParallelism) addTo(this.groups, keyGroup);
  }

  /** `subtasks` are listed even if they hold nothing. */
  summary(subtasks: readonly number[]): Spread {
    const { maxParallelism, groups } = this;
    const width = Math.ceil(maxParallelism / MOST_RANGES);
    const keyGroups = Array.from({ length: groups.size && Math.ceil(maxParallelism / width) }, (_, range) => ({
      first: range * width,
      count: Math.min(width, maxParallelism - range * width),
      entries: 0,
      bytes: 0,
    }));
    for (const [keyGroup, amount] of groups) addUp(keyGroups[Math.floor(keyGroup / width)]!, amount);
    const heaviest = [...groups]
      .sort(([, left], [, right]) => right.bytes - left.bytes)
      .slice(0, HEAVIEST)
      .map(([keyGroup, amount]) => ({ keyGroup, ...amount }));
    const total = sumOf(keyGroups.map(({ bytes }) => bytes));
    return {
      subtasks: [...new Set(subtasks)].map((subtask) => ({
        subtask,
        entries: 0,
        bytes: 0,
        ...this.subtasks.get(subtask),
      })),
      keyGroups,
      heaviest,
      skew: total && (heaviest[0]!.bytes * maxParallelism) / total,
    };
  }
}
