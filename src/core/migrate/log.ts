import { settle } from '../io/pending.ts';
import type { Blocker, LossMark, Fix, StateLocation } from '../model/report.ts';
import { RuleUses } from '../plan/rule-uses.ts';

export interface Effect extends StateLocation {
  /** A `doubt` is something that was copied without being judged. */
  readonly kind: 'change' | 'loss' | 'doubt';
  readonly message: string;
  /** What `count` counts, in the plural. Without it the effect is not counted. */
  readonly unit?: string | undefined;
  /** The message of the error if, after all entries, `count` is still 0. */
  readonly ifUnused?: string | undefined;
  /** Nobody asked for it: unless `count` stays 0, the plan must accept it, or take one of the mends. */
  readonly loss?: (LossMark & { readonly mends: readonly Fix[] }) | undefined;
}

export interface CountedEffect extends Effect {
  count: number;
}

/** What a migration will change, lose and refuse. The counts grow as its result is read. */
export class MigrationLog {
  readonly uses = new RuleUses();
  /** It grows with each `block`, also for a blocker that is known already. */
  timesBlocked = 0;
  private readonly effectById = new Map<string, CountedEffect>();
  private readonly blockerById = new Map<string, Blocker>();

  get countedEffects(): readonly CountedEffect[] {
    return [...this.effectById.values()];
  }

  get blockers(): readonly Blocker[] {
    return [...this.blockerById.values()];
  }

  /** The same effect, noted for each subtask, has one tally. */
  note(effect: Effect): CountedEffect {
    const id = identity(effect);
    if (!this.effectById.has(id)) this.effectById.set(id, { ...effect, count: 0 });
    return this.effectById.get(id)!;
  }

  /** Returns a function that sets the counts back to what they are now. */
  mark(): () => void {
    const counts = Array.from(this.effectById.values(), ({ count }) => count);
    return () => this.countedEffects.forEach((counted, index) => (counted.count = counts[index] ?? 0));
  }

  /** Like `settle`, for work that counts: a try that is given up counts nothing. */
  settle<T>(work: () => T): Promise<T> {
    const reset = this.mark();
    let tries = 0;
    return settle(() => {
      if (tries++ > 0) reset();
      return work();
    });
  }

  block(blocker: Blocker): void {
    this.timesBlocked++;
    this.blockerById.set(identity(blocker), blocker);
  }
}

function identity({ operator, state, path, message }: StateLocation & { readonly message: string }): string {
  return [operator, state, path, message].join('\0');
}
