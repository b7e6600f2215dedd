import { InputError } from '../../io/errors.ts';
import { toBase64 } from '../../io/text.ts';
import { stateRule } from '../../plan/rules.ts';
import { filterBatch, valueBytes } from '../../savepoint/batch-builder.ts';
import { entryCount } from '../../savepoint/part.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import { type Operator, readView } from '../../savepoint/savepoint.ts';
import { MigrationLog } from '../log.ts';
import type { Step } from '../step.ts';

/** For each element of a union, the first subtask that holds it. */
async function firstHolders({ id, states }: Operator, name: string, log: MigrationLog): Promise<Map<string, number>> {
  const holders = new Map<string, number>();
  // Earlier steps count these entries when their own subtask is read.
  const forgetCounts = log.mark(id);
  for (const view of states.find((state) => state.name === name && state.kind === 'union')!.views) {
    for await (const batch of readView(view)) {
      for (let index = 0; index < entryCount(batch); index++) {
        const element = toBase64(valueBytes(batch, index));
        if (!holders.has(element)) holders.set(element, view.subtask);
      }
    }
  }
  forgetCounts();
  return holders;
}

/** Every subtask restores all of a union, so a job that stores it again unfiltered multiplies it at each restore. */
export const removeRepeats: Step = (savepoint, { plan }, log) => {
  const holdersOfUnion = new Map<string, Map<string, number>>();
  return rewriteStates(savepoint, (operator, { info, subtask }) => {
    if (!stateRule(plan, operator, info.name).distinct) return undefined;
    if (info.kind !== 'union')
      throw new InputError(`"distinct" is for union state, but ${info.name} is of the kind ${info.kind}.`);
    const union = `${operator.id}\0${info.name}`;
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
        return async (batch) => {
          const holders = holdersOfUnion.get(union) ?? (await firstHolders(operator, info.name, log));
          holdersOfUnion.set(union, holders);
          return filterBatch(batch, (index) => {
            const element = toBase64(valueBytes(batch, index));
            const isFirst = holders.get(element) === subtask && seen.size < seen.add(element).size;
            if (!isFirst) counted.count++;
            return isFirst;
          });
        };
      },
    };
  });
};
