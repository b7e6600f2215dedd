import type { TypeSerializerSnapshot as Snapshot, Verdict } from '../../model/snapshot.ts';
import { elementClass } from '../extraction/types.ts';
import type { CompareContext } from './compare-context.ts';
import { ruleOf } from './compare.ts';
import { type Issue, under } from './issue.ts';
import { partName, partsOf } from './stored-types.ts';
import type { TargetTypes } from './target-types.ts';

/** Why a snapshot cannot be read or restored. */
export interface LoadFault {
  readonly path: string;
  readonly snapshot: Snapshot;
  readonly className: string;
  readonly exception: string;
  /** The snapshot is read all the same, and Flink throws when it restores the serializer. */
  readonly isDeferred?: boolean | undefined;
  /** The class in whose field it is. */
  readonly holder?: string | undefined;
  /** For a class that is still there. Without it, the class is gone. */
  readonly explain?: ((context: CompareContext) => Pick<Issue, 'code' | 'message' | 'mends'>) | undefined;
}

/** Flink reads a stored snapshot with the new job's classes, before it compares anything. */
export class Loader {
  constructor(readonly job: TargetTypes) {}

  *faults(snapshot: Snapshot, path = ''): Generator<LoadFault> {
    const rule = ruleOf(this.job.evolutions, snapshot);
    const gone = [snapshot.className, snapshot.userClass, ...(rule?.classesLoaded?.(snapshot) ?? [])]
      .map((name) => name && elementClass(name))
      .find((name) => name !== undefined && !this.job.loader.has(name));
    if (gone !== undefined) yield { path, snapshot, className: gone, exception: `ClassNotFoundException: ${gone}` };
    if (rule?.loadFaults) return yield* rule.loadFaults(this, snapshot, path);
    for (const [index, part] of partsOf(snapshot).entries())
      yield* this.faults(part, under(path, partName(snapshot, index)));
  }

  hasFaults(snapshot: Snapshot): boolean {
    return !this.faults(snapshot).next().done;
  }

  /** Whether reading the snapshot throws. */
  isUnreadable(snapshot: Snapshot): boolean {
    for (const { isDeferred } of this.faults(snapshot)) if (!isDeferred) return true;
    return false;
  }

  /** Flink's verdict, or `incompatible` where it throws before it has one. */
  verdict(old: Snapshot, next: Snapshot): Verdict {
    const verdict = this.isUnreadable(old) ? 'incompatible' : next.resolveSchemaCompatibility(this.asRead(old, next));
    // To reconfigure, Flink restores the serializers of stored subclasses.
    return verdict === 'reconfigured' && this.hasFaults(old) ? 'incompatible' : verdict;
  }

  asRead(old: Snapshot, next: Snapshot | undefined): Snapshot {
    const own = ruleOf(this.job.evolutions, old)?.asRead?.(this, old, next);
    if (own) return own;
    const matchingParts = next ? partsOf(next) : [];
    return old.withChildren?.(partsOf(old).map((part, index) => this.asRead(part, matchingParts[index]))) ?? old;
  }
}
