import { entryCount } from '../../savepoint/part.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import { operatorRule, stateRule } from '../../plan/rules.ts';
import type { Step } from '../step.ts';

export const dropOperators: Step = (savepoint, { plan }, log) => {
  const dropped = savepoint.operators.filter((operator) => operatorRule(plan, operator).drop);
  for (const { id, states } of dropped) {
    const names = states.map(({ name }) => name).join(', ');
    log.note({
      code: 'operator-dropped',
      kind: 'loss',
      operator: id,
      message: `The operator is dropped with all its state${names && `: ${names}`}`,
    });
  }
  return {
    ...savepoint,
    operators: savepoint.operators.filter((operator) => !dropped.includes(operator)),
    // An operator that cannot be read can still be dropped.
    problems: savepoint.problems.filter(({ operator }) => !dropped.some(({ id }) => id === operator)),
  };
};

export const dropStates: Step = (savepoint, { plan }, log) =>
  rewriteStates(savepoint, (operator, { info }) => {
    if (!stateRule(plan, operator, info.name).drop) return undefined;
    const counted = log.note({
      code: 'state-dropped',
      kind: 'loss',
      operator: operator.id,
      state: info.name,
      message: 'The state is dropped',
      unit: 'entries',
    });
    return {
      drop: true,
      stage: () => (batch) => {
        counted.count += entryCount(batch);
        return batch;
      },
    };
  });
