import { InputError } from '../../io/errors.ts';
import { toBase64 } from '../../io/text.ts';
import { filterBatch, valueBytes } from '../../savepoint/batch-builder.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import { stateRule } from '../../plan/rules.ts';
import type { Step } from '../step.ts';

/** Every subtask restores all of a union, so a job that stores it again unfiltered multiplies it at each restore. */
export const removeRepeats: Step = (savepoint, { plan }, log) => {
  // For each union and each element: the subtask that keeps it. It is the same whenever that subtask is read again.
  const keepers = new Map<string, Map<string, number>>();
  return rewriteStates(savepoint, (operator, { info, subtask }) => {
    if (!stateRule(plan, operator, info.name).distinct) return undefined;
    if (info.kind !== 'union')
      throw new InputError(`"distinct" is for union state, but ${info.name} is of the kind ${info.kind}.`);
    const id = `${operator.id}\0${info.name}`;
    if (!keepers.has(id)) keepers.set(id, new Map());
    const keeperOf = keepers.get(id)!;
    const counted = log.note({
      code: 'repeats-removed',
      kind: 'loss',
      operator: operator.id,
      state: info.name,
      message: 'Repeated elements are removed',
      unit: 'elements',
    });
    return {
      stage() {
        const seen = new Set<string>();
        return (batch) =>
          filterBatch(batch, (index) => {
            const element = toBase64(valueBytes(batch, index));
            if (!keeperOf.has(element)) keeperOf.set(element, subtask);
            const isFirst = keeperOf.get(element) === subtask && seen.size < seen.add(element).size;
            if (!isFirst) counted.count++;
            return isFirst;
          });
      },
    };
  });
};
