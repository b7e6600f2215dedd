import { settle } from '../io/pending.ts';
import type { Blocker, LossMark, Mend, Whereabouts } from '../model/report.ts';
import { RuleUses } from '../plan/rule-uses.ts';

export interface Effect extends Whereabouts {
  /** A `doubt` is something that was copied without being judged. */
  readonly kind: 'change' | 'loss' | 'doubt';
  readonly message: string;
  /** What `count` counts, in the plural. Without it the effect is not counted. */
  readonly unit?: string | undefined;
  /** The message of the error if, after all entries, `count` is still 0. */
  readonly ifUnused?: string | undefined;
  /** Nobody asked for it: unless `count` stays 0, the plan must accept it, or take one of the mends. */
  readonly loss?: (LossMark & { readonly mends: readonly Mend[] }) | undefined;
}

export interface Tally extends Effect {
  count: number;
}

/** What a migration will change, lose and refuse. The counts grow as its result is read. */
export class Ledger {
  readonly uses = new RuleUses();
  /** It grows with each `block`, also for a blocker that is known already. */
  timesBlocked = 0;
  private readonly tallyById = new Map<string, Tally>();
  private readonly blockerById = new Map<string, Blocker>();

  get tallies(): readonly Tally[] {
    return [...this.tallyById.values()];
  }

  get blockers(): readonly Blocker[] {
    return [...this.blockerById.values()];
  }

  /** The same effect, noted for each subtask, has one tally. */
  note(effect: Effect): Tally {
    const id = identity(effect);
    if (!this.tallyById.has(id)) this.tallyById.set(id, { ...effect, count: 0 });
    return this.tallyById.get(id)!;
  }

  /** Returns a function that sets the counts back to what they are now. */
  mark(): () => void {
    const counts = Array.from(this.tallyById.values(), ({ count }) => count);
    return () => this.tallies.forEach((tally, index) => (tally.count = counts[index] ?? 0));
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

function identity({ operator, state, path, message }: Whereabouts & { readonly message: string }): string {
  return [operator, state, path, message].join('\0');
}
