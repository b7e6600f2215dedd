/** A small seeded generator (mulberry32): a case is made again from its seed and its number alone. */
export class Random {
  private state: number;

  constructor(seed: number, index: number) {
    this.state = Math.imul(seed ^ 0x9e3779b9, 0x85ebca6b) ^ Math.imul(index + 1, 0xc2b2ae35);
  }

  below(bound: number) {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * bound);
  }

  oneIn(times: number) {
    return this.below(times) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  weighted<T>(items: readonly T[], weight: (item: T) => number): T {
    let left = (this.below(2 ** 30) / 2 ** 30) * items.reduce((sum, item) => sum + weight(item), 0);
    return items.find((item) => (left -= weight(item)) < 0) ?? items.at(-1)!;
  }

  /** Applies `change` once, or now and then a few times. */
  repeat<T>(start: T, change: (value: T) => T): T {
    const changed = change(start);
    return this.oneIn(3) ? this.repeat(changed, change) : changed;
  }
}
