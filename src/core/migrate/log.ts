import type { Blocker, CountedEffect, Effect, StateLocation } from '../plan/finding.ts';
import { RuleUses } from '../plan/rule-uses.ts';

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

  block(blocker: Blocker): void {
    this.timesBlocked++;
    this.blockerById.set(identity(blocker), blocker);
  }
}

function identity({ operator, state, path, message }: StateLocation & { readonly message: string }): string {
  return [operator, state, path, message].join('\0');
}
