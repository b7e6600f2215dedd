import { InputError } from '../../bytes/errors.ts';
import { operatorIdOf } from '../../savepoint/operator-id.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import { operatorLabel } from '../../savepoint/select.ts';
import { isKeyed } from '../../savepoint/state-info.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import type { Step } from '../step.ts';

function firstRepeat(names: readonly string[]): string | undefined {
  const seen = new Set<string>();
  return names.find((name) => seen.size === seen.add(name).size);
}

export const renameStates: Step = (savepoint, { plan }, ledger) => {
  for (const operator of savepoint.operators) {
    for (const keyed of [true, false]) {
      const states = operator.states.filter(({ kind }) => isKeyed(kind) === keyed);
      const newNames = states.map(({ name }) => stateRule(plan, operator, name).to ?? name);
      const repeat = newNames.some((name, index) => name !== states[index]!.name) ? firstRepeat(newNames) : undefined;
      if (repeat !== undefined)
        throw new InputError(`The plan would give the operator ${operatorLabel(operator)} two states named ${repeat}.`);
    }
  }
  return rewriteStates(savepoint, (operator, { info }) => {
    const { to } = stateRule(plan, operator, info.name);
    if (to === undefined || to === info.name) return undefined;
    ledger.note({ kind: 'change', operator: operator.id, state: info.name, message: `The state is renamed to ${to}` });
    return { info: { ...info, name: to } };
  });
};

export const renameOperators: Step = (savepoint, { plan }, ledger) => {
  const operators = savepoint.operators.map((operator) => {
    const { to } = operatorRule(plan, operator);
    if (to === undefined) return operator;
    const id = operatorIdOf(to);
    ledger.note({
      kind: 'change',
      operator: operator.id,
      message: `The operator gets the uid ${to}, whose id is ${id}`,
    });
    return { ...operator, id, uid: to };
  });
  const repeat = firstRepeat(operators.map(({ id }) => id));
  if (repeat !== undefined)
    throw new InputError(
      `The plan would give two operators the id ${repeat}. Drop the one that has it now, or choose another uid.`,
    );
  return { ...savepoint, operators };
};
