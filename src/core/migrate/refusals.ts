import { lossesOfEffects, lossNames, undecided } from '../families/evolution/loss.ts';
import { ExplorerError, InputError } from '../io/errors.ts';
import type { TargetJob } from '../job/model.ts';
import { placeText } from '../model/place.ts';
import type { Blocker, CountedEffect, Loss } from '../plan/finding.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { MigrationLog } from './log.ts';
import type { Migration } from './planning.ts';
import { blockUnapplied } from './unapplied.ts';

/** An export that needs a decision which the plan does not hold. */
export class BlockedError extends ExplorerError {
  override name = 'BlockedError';

  constructor(readonly blockers: readonly Blocker[]) {
    super(blockers.map((blocker) => placeText(blocker) + blocker.message).join('\n'));
  }
}

/** An export that would lose data which no rule of the plan gives up. */
export class LossError extends BlockedError {
  override name = 'LossError';

  constructor(readonly losses: readonly Loss[]) {
    super(losses);
    this.message += `\nAccept what is meant: ${lossNames(losses)}`;
  }
}

export function refuseLosses({ plan }: TargetJob, effects: readonly CountedEffect[]): void {
  const losses = undecided(lossesOfEffects(plan, effects));
  if (losses.length > 0) throw new LossError(losses);
}

export function refuseIfBlocked({ result, log }: Migration): void {
  if (result.problems.length > 0) {
    throw new InputError(
      [
        'Not all of the savepoint can be read, so an export would lose state.',
        ...new Set(result.problems.map(({ message }) => message)),
      ].join('\n'),
    );
  }
  if (log.blockers.length > 0) throw new BlockedError(log.blockers);
}

/** Reading the entries can show more: a subclass that needs a decision, or a correction that found no entry. */
export function refuseAfterReading(savepoint: Savepoint, targetJob: TargetJob, log: MigrationLog): void {
  blockUnapplied(savepoint, targetJob, log, true);
  if (log.blockers.length > 0) throw new BlockedError(log.blockers);
  const unused = log.countedEffects.find(({ ifUnused, count }) => ifUnused !== undefined && count === 0);
  if (unused) throw new InputError(unused.ifUnused);
}
