import { namesOperator } from '../../model/operator-id.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { stateRule } from '../../plan/rules.ts';
import { BatchBuilder, keyBytes } from '../../savepoint/batch-builder.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import { entryCount } from '../../savepoint/part.ts';
import { rewriteStates, type Stage } from '../../savepoint/rewrite.ts';
import { inEntry } from '../entry-error.ts';
import type { Step } from '../step.ts';
import { compileCorrector } from './correct.ts';
import { addSurvivors, compileDeleter } from './delete.ts';

/** Deletions and corrections are one step, so that each sees the entries as they are stored. */
export const repairEntries: Step = (savepoint, { plan }, log) =>
  rewriteStates(savepoint, (operator, view) => {
    const { decoding } = savepoint;
    const { info, schema } = view;
    const { set: corrections = [], delete: deletions = [] } = stateRule(plan, operator, info.name);
    if (corrections.length + deletions.length === 0) return undefined;
    const deletedKeys = (plan.operators ?? [])
      .filter(({ from }) => namesOperator(from, operator))
      .flatMap((rule) => rule.delete?.map(({ key }) => key) ?? []);
    const corrected = compileCorrector(corrections, deletedKeys, operator, view, decoding, log);
    const fateOf = compileDeleter(deletions, operator, view, decoding, log);
    const element = info.kind === 'list' ? restoreSerializer(schema.value!, decoding) : undefined;

    function stage(): Stage {
      let passed = 0;
      return (batch) => {
        const builder = new BatchBuilder(batch);
        for (let index = 0; index < entryCount(batch); index++) {
          try {
            const fate = fateOf(batch, index);
            const value = corrected(batch, index, passed + index, fate);
            addSurvivors(builder, keyBytes(batch, index), value, fate, element);
          } catch (error) {
            throw inEntry(error, operator, view, new EntryCodec(info.kind, schema, decoding), batch, index);
          }
        }

        passed += entryCount(batch);
        return builder.build();
      };
    }
    // An element's place counts the batches before it.
    return { stage, isShareable: corrections.length === 0 };
  });
