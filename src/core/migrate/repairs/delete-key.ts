import { record } from '../../families/shared/layouts.ts';
import { InputError, ValueError } from '../../io/errors.ts';
import { namesOperator, operatorLabel } from '../../model/operator-id.ts';
import { misfitText } from '../../model/parse-value.ts';
import { type DecodeContext, plainContext } from '../../model/snapshot.ts';
import { rawReason, toJson, type Value, type ValueObject } from '../../model/value.ts';
import type { CountedEffect } from '../../plan/finding.ts';
import { filterBatch } from '../../savepoint/batch-builder.ts';
import { EntryCodec, keyParts } from '../../savepoint/entry-codec.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../../savepoint/part.ts';
import { rewriteStates, type Stage } from '../../savepoint/rewrite.ts';
import type { Operator, SubtaskStateView } from '../../savepoint/savepoint.ts';
import { inEntry } from '../entry-error.ts';
import type { MigrationLog } from '../log.ts';
import type { Step } from '../step.ts';
import { asStored } from './entry-name.ts';

/** A tally for each key, by its JSON as it would be decoded. */
type Wanted = ReadonlyMap<string, CountedEffect>;

function wantedKeys(keys: readonly Value[], operator: Operator, decoding: DecodeContext, log: MigrationLog): Wanted {
  const label = operatorLabel(operator);
  const snapshot = operator.states.map(({ views }) => views[0]!.schema.key).find(Boolean);
  if (!snapshot) throw new InputError(`The plan deletes a key from the operator ${label}, which has no keyed state.`);
  if (operator.subtasks.some(({ rawKeyed, readers }) => rawKeyed && !readers.rawKeyed)) {
    const message =
      'It has raw keyed state, which only its own code can read, so a key cannot be deleted from all of it.';
    log.block({ operator: operator.id, message, mends: [] });
  }
  const stored = (key: Value): string => {
    try {
      return toJson(asStored(key, snapshot, decoding));
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw new InputError(`The plan deletes a key that the operator ${label} cannot have: ${misfitText(error)}`);
    }
  };
  return new Map(
    keys.map(stored).map((key) => [
      key,
      log.note({
        code: 'key-deleted',
        kind: 'loss',
        operator: operator.id,
        message: `The key ${key} is deleted from every state and timer`,
        unit: 'entries',
        ifUnused: `The plan deletes the key ${key} from the operator ${label}, which does not have it.`,
      }),
    ]),
  );
}

function deletingStage(wanted: Wanted, operator: Operator, view: SubtaskStateView, decoding: DecodeContext): Stage {
  const { info, schema } = view;
  const parts = keyParts(info.kind, schema, plainContext(decoding));
  // A namespace or a map key that cannot be decoded is no obstacle.
  const upToKey = record(parts.slice(0, parts.findIndex(([name]) => name === 'key') + 1));

  function keyAt({ input, bounds, unsplit }: EntryBatch, index: number): Value {
    input.pos = bounds[index * BOUNDS_PER_ENTRY]!;
    input.end = bounds[index * BOUNDS_PER_ENTRY + 1]!;
    const key = unsplit === undefined ? (upToKey.read(input) as ValueObject).key! : null;
    const unreadable = unsplit ?? rawReason(key);
    if (unreadable === undefined) return key;
    throw new ValueError(`entries whose keys are not decoded cannot be chosen for deletion. ${unreadable}`);
  }

  return (batch) =>
    filterBatch(batch, (index) => {
      try {
        const counted = wanted.get(toJson(keyAt(batch, index)));
        if (counted) counted.count++;
        return !counted;
      } catch (error) {
        throw inEntry(error, operator, view, new EntryCodec(info.kind, schema, decoding), batch, index);
      }
    });
}

/** Deletes keys from every keyed state and timer of an operator, in all their namespaces. */
export const deleteKeys: Step = (savepoint, { plan }, log) => {
  const { decoding } = savepoint;
  const ofOperator = new Map<Operator, Wanted>();
  for (const operator of savepoint.operators) {
    const rules = plan.operators?.filter(({ from }) => namesOperator(from, operator)) ?? [];
    const keys = rules.flatMap((rule) => rule.delete ?? []).map(({ key }) => key);
    if (keys.length > 0) ofOperator.set(operator, wantedKeys(keys, operator, decoding, log));
  }
  if (ofOperator.size === 0) return savepoint;
  return rewriteStates(savepoint, (operator, view) => {
    const wanted = view.schema.key && ofOperator.get(operator);
    return wanted && { stage: () => deletingStage(wanted, operator, view, decoding), isShareable: true };
  });
};
