import { stateLoss } from '../../families/evolution/loss.ts';
import {
  isOrphaned,
  matchingOperator,
  matchingState,
  ORPHANED_WINDOWS,
  UNDECLARED,
  undeclaredFixes,
} from '../../job/matching.ts';
import { entryCount } from '../../savepoint/part.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import type { Step } from '../step.ts';

/** Counts the entries of states that the export still holds, and that the new job will never read. */
export const countUndeclared: Step = (savepoint, { declaration, plan }, log) => {
  if (!declaration) return savepoint;
  return rewriteStates(savepoint, (operator, { info }) => {
    const newOperator = matchingOperator(declaration, plan, operator);
    const isDeclared = matchingState(declaration, plan, operator, info) !== undefined;
    if (isDeclared ? !isOrphaned(operator, info, newOperator) : newOperator?.gaps.length !== 0) return undefined;
    const state = operator.states.find(({ name, kind }) => name === info.name && kind === info.kind)!;
    const counted = log.note({
      code: 'state-undeclared',
      kind: 'loss',
      operator: operator.id,
      state: info.name,
      message: isDeclared ? ORPHANED_WINDOWS : UNDECLARED,
      unit: 'entries',
      loss: {
        ...stateLoss('state-undeclared', operator, info.name),
        mends: undeclaredFixes(operator, state, newOperator),
      },
    });
    return {
      stage: () => (batch) => {
        counted.count += entryCount(batch);
        return batch;
      },
    };
  });
};
