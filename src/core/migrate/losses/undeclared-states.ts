import { stateLoss } from '../../families/evolution/loss.ts';
import { matchingOperator, matchingState, UNDECLARED, undeclaredFixes } from '../../job/matching.ts';
import { strandings, whyWindowsStall } from '../../job/stranded.ts';
import { entryCount } from '../../savepoint/part.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import type { Step } from '../step.ts';

/** Counts the entries of states that the export still holds, and that the new job will never read. */
export const countUndeclared: Step = (savepoint, job, log) => {
  const { declaration, plan } = job;
  if (!declaration) return savepoint;
  for (const operator of savepoint.operators)
    for (const { message, loss, mends } of strandings(savepoint, operator, job))
      log.note({ code: 'state-stranded', kind: 'loss', operator: operator.id, message, loss: { ...loss, mends } });
  return rewriteStates(savepoint, (operator, { info }) => {
    const newOperator = matchingOperator(declaration, plan, operator);
    const isDeclared = matchingState(declaration, plan, operator, info) !== undefined;
    const undeclared = newOperator?.gaps.length === 0 ? UNDECLARED : undefined;
    const message = isDeclared ? whyWindowsStall(savepoint, operator, info.name, job) : undeclared;
    if (message === undefined) return undefined;
    const state = operator.states.find(({ name, kind }) => name === info.name && kind === info.kind)!;
    const counted = log.note({
      code: 'state-undeclared',
      kind: 'loss',
      operator: operator.id,
      state: info.name,
      message,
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
