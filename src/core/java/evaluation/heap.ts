import { covers, join } from './joins.ts';
import { type Instance, int, type Unknown, type Value, wholeNumber } from './values.ts';

/** A slot with a number for its name is a mark: it records that something happened, and no code reads it. */
type Key = string | number;

/** One write, and so the heap as it is after it. The first version is `undefined`. */
export type Version =
  | {
      readonly parent: Version;
      readonly depth: number;
      readonly target: Instance;
      readonly key: Key;
      readonly before: Value | undefined;
      readonly after: Value | undefined;
    }
  | undefined;

export type Writes = Map<Instance, Map<Key, Value | undefined>>;

const BORN = '@born';

const depthOf = (version: Version): number => version?.depth ?? 0;

/**
 * Tells whether the rounds of a loop still show something new. A loop may make an object in each round and change it in
 * the next, so of the objects that it made, the same change to one of the same class counts only twice.
 */
export class Progress {
  private readonly firstMade: number;
  private readonly changes = new Map<string, number>();

  constructor(heap: Heap) {
    this.firstMade = heap.made;
  }

  counts({ className, slots }: Instance, key: string): boolean {
    if ((wholeNumber(slots.get(BORN)) ?? -1) < this.firstMade) return true;
    const change = `${className} ${key}`;
    this.changes.set(change, (this.changes.get(change) ?? 0) + 1);
    return this.changes.get(change)! <= 2;
  }
}

/** The slots of all objects, as a tree of writes. Objects show one version at a time, and paths move between versions. */
export class Heap {
  version: Version;
  /** How many objects were made. */
  made = 0;

  private readonly kept = new Set<Instance>();

  /** `spend` is told of the work, in steps. */
  constructor(private readonly spend: (steps: number) => void) {}

  make(className: string, more: Pick<Instance, 'native' | 'isOpaque'> = {}, slots: [Key, Value][] = []): Instance {
    const made: Instance = { kind: 'object', className, slots: new Map(slots), ...more };
    this.set(made, BORN, int(this.made++));
    return made;
  }

  set(target: Instance, key: Key, after: Value | undefined): void {
    const before = target.slots.get(key);
    if (before === after) return;
    this.version = { parent: this.version, depth: depthOf(this.version) + 1, target, key, before, after };
    target.slots.set(key, after);
  }

  private commonAncestor(other: Version): Version {
    let [left, right] = [this.version, other];
    let steps = 0;
    for (; left !== right; steps++) {
      if (depthOf(left) >= depthOf(right)) left = left!.parent;
      else right = right!.parent;
    }
    this.spend(steps >> 3);
    return left;
  }

  moveTo(version: Version): void {
    if (version === this.version) return;
    const base = this.commonAncestor(version);
    for (let at = this.version; at !== base; at = at!.parent) at!.target.slots.set(at!.key, at!.before);
    const ahead: NonNullable<Version>[] = [];
    for (let at = version; at !== base; at = at!.parent) ahead.push(at!);
    for (const { target, key, after } of ahead.reverse()) target.slots.set(key, after);
    this.version = version;
  }

  private writesSince(base: Version, version: Version): Writes {
    const writes: Writes = new Map();
    for (let at = version; at !== base; at = at!.parent) {
      const { target, key, after } = at!;
      const slots = writes.get(target) ?? new Map<Key, Value | undefined>();
      if (!slots.has(key)) writes.set(target, slots.set(key, after));
    }
    this.spend(depthOf(version) - depthOf(base));
    return writes;
  }

  /** Makes the heap stand for `other` too. Returns whether `progress` counts anything in it as new against `other`. */
  merge(other: Version, cause: Unknown, progress?: Progress): boolean {
    if (other === this.version) return false;
    const base = this.commonAncestor(other);
    const [mine, theirs] = [this.writesSince(base, this.version), this.writesSince(base, other)];
    this.moveTo(base);
    let isNew = false;
    for (const target of new Set([...theirs.keys(), ...mine.keys()])) {
      const [next, old] = [mine.get(target), theirs.get(target)];
      // An object that only one path made is seen only through that path's values.
      const isOneSided = (next?.has(BORN) ?? false) !== (old?.has(BORN) ?? false);
      for (const key of new Set([...(old?.keys() ?? []), ...(next?.keys() ?? [])])) {
        const [left, right] = [old, next].map((side) => (side?.has(key) ? side : target.slots).get(key));
        if (isOneSided) this.set(target, key, old?.has(BORN) ? left : right);
        else {
          if (progress && typeof key === 'string' && !covers(left, right) && progress.counts(target, key)) isNew = true;
          this.set(target, key, join(left, right, cause));
        }
      }
    }
    return isNew;
  }

  /** Each slot of an object that all paths have, if this path wrote it, with what it held before. */
  changesToKept(): Writes {
    const changes: Writes = new Map();
    for (let at = this.version; at; at = at.parent) {
      const { target, key, before } = at;
      if (this.kept.has(target)) changes.set(target, (changes.get(target) ?? new Map()).set(key, before));
    }
    return changes;
  }

  /** Lets every path have the objects that were made since `start`, as if they had always been there. */
  keepForAll(start: Version): void {
    const writes = this.writesSince(start, this.version);
    this.moveTo(start);
    for (const [target, slots] of writes) {
      if (slots.has(BORN)) this.kept.add(target);
      for (const [key, value] of slots) {
        if (slots.has(BORN)) target.slots.set(key, value);
        else this.set(target, key, value);
      }
    }
  }
}
