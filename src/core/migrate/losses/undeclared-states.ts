import { entryCount } from '../../savepoint/part.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import { UNDECLARED, undeclaredMends } from '../../check/matching.ts';
import { matchingOperator, matchingState } from '../../job/matching-state.ts';
import type { Step } from '../step.ts';
import { stateLoss } from '../../families/evolution/loss.ts';

/** Counts the entries of states that the export still holds, and that the new job will never read. */
export const countUndeclared: Step = (savepoint, { newSavepoint, plan }, log) => {
  if (!newSavepoint) return savepoint;
  return rewriteStates(savepoint, (operator, { info }) => {
    const newOperator = matchingOperator(newSavepoint, plan, operator);
    if (!newOperator || matchingState(newSavepoint, plan, operator, info)) return undefined;
    const state = operator.states.find(({ name, kind }) => name === info.name && kind === info.kind)!;
    const counted = log.note({
      code: 'state-undeclared',
      kind: 'loss',
      operator: operator.id,
      state: info.name,
      message: UNDECLARED,
      unit: 'entries',
      loss: {
        ...stateLoss('state-undeclared', operator, info.name),
        mends: undeclaredMends(operator, state, newOperator),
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
