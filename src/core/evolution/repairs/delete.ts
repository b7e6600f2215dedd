import { InputError, ValueError } from '../../bytes/errors.ts';
import { settle } from '../../bytes/pending.ts';
import { BatchBuilder, keyBytes, valueBytes } from '../../savepoint/batch-builder.ts';
import { type Entry, EntryCodec } from '../../savepoint/entry-codec.ts';
import { LIST_DELIMITER } from '../../savepoint/entry-layout.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch, entryCount } from '../../savepoint/part.ts';
import { rewriteStates, type Stage } from '../../savepoint/rewrite.ts';
import type { Operator, StatePiece } from '../../savepoint/savepoint.ts';
import { TTL } from '../../serializers/ttl.ts';
import { type Knowledge, restoreSerializer } from '../../serializers/type-serializer.ts';
import { isArray, rawReason, toJson } from '../../serializers/value.ts';
import { compileConditions } from '../condition.ts';
import { inEntry } from '../entry-error.ts';
import type { Ledger, Tally } from '../ledger.ts';
import { planTime } from '../migration/ttl.ts';
import { stateRule } from '../plan/rules.ts';
import type { Condition, Deletion } from '../plan/schema.ts';
import type { Step } from '../step.ts';
import { compileName, nameText } from './entry-name.ts';

interface Matcher {
  readonly tally: Tally;
  readonly looksAtValue: boolean;
  readonly hasName: (entry: Partial<Entry>) => boolean;
  readonly holds: (entry: Partial<Entry>) => boolean;
}

function compileDeletion(
  deletion: Deletion,
  operator: Operator,
  piece: StatePiece,
  knowledge: Knowledge,
  ledger: Ledger,
): Matcher {
  const { name: state, kind } = piece.info;
  const conditions: Condition[] = [...(deletion.where ?? [])];
  if (deletion.lastAccessBefore !== undefined) {
    if (!piece.schema.value || !TTL.is(piece.schema.value))
      throw new InputError(`The plan deletes by age in the state ${state}, which has no TTL.`);
    conditions.push({
      field: 'value.lastAccess',
      is: '<',
      value: planTime(deletion.lastAccessBefore, 'lastAccessBefore'),
    });
  }
  const name = nameText(deletion);
  const { where = [], lastAccessBefore } = deletion;
  const age = lastAccessBefore === undefined ? '' : `the last access was before ${toJson(lastAccessBefore)}`;
  const text = [name, ...where.map(({ field, is, value }) => `${field} ${is} ${toJson(value)}`), age]
    .filter(Boolean)
    .join(' and ');
  if (text === '')
    throw new InputError(`A deletion in the state ${state} names no entries. To lose them all, drop the state.`);
  const looksAtValue = conditions.length > 0;
  const tally = ledger.note({
    kind: 'loss',
    operator: operator.id,
    state,
    message: `Deleted where ${text}`,
    unit: kind === 'list' && looksAtValue ? 'elements' : 'entries',
    ifUnused: looksAtValue
      ? undefined
      : `The plan deletes the entries with ${name} from the state ${state}, which has none.`,
  });
  return {
    tally,
    looksAtValue,
    hasName: compileName(deletion, piece, knowledge),
    holds: compileConditions(conditions, piece.schema),
  };
}

function deletingStage(
  matchers: readonly Matcher[],
  operator: Operator,
  piece: StatePiece,
  knowledge: Knowledge,
  ledger: Ledger,
): Stage {
  const codec = new EntryCodec(piece.info.kind, piece.schema, knowledge);
  const element = piece.info.kind === 'list' ? restoreSerializer(piece.schema.value!, knowledge) : undefined;

  function goes(candidates: readonly Matcher[], entry: Partial<Entry>): boolean {
    const matches = candidates.filter(({ holds }) => holds(entry));
    for (const { tally } of matches) tally.count++;
    return matches.length > 0;
  }

  /** The elements that stay keep their bytes, and a list that loses them all is no entry. */
  function addSurvivors(builder: BatchBuilder, batch: EntryBatch, index: number, stays: readonly boolean[]): void {
    if (!stays.includes(true)) return;
    const { input, bounds } = batch;
    builder.out.copy(keyBytes(batch, index));
    builder.endKey();
    input.pos = bounds[index * BOUNDS_PER_ENTRY + 2]!;
    const first = stays.indexOf(true);
    stays.forEach((isKept, place) => {
      if (place > 0) input.skip(1);
      const start = input.pos;
      element!.skip(input);
      if (isKept && place > first) builder.out.u8(LIST_DELIMITER);
      if (isKept) builder.out.copy(input.bytes, start, input.pos);
    });
    builder.endValue();
  }

  function addUnlessDeleted(builder: BatchBuilder, batch: EntryBatch, index: number): void {
    const key = codec.key(batch, index);
    const unreadable = batch.unsplit ?? rawReason({ ...key });
    if (unreadable !== undefined)
      throw new ValueError(`entries whose keys are not decoded cannot be chosen for deletion. ${unreadable}`);
    const named = matchers.filter(({ hasName }) => hasName(key));
    if (
      goes(
        named.filter(({ looksAtValue }) => !looksAtValue),
        key,
      )
    )
      return;
    const entry = named.length > 0 ? codec.decode(batch, index) : undefined;
    if (element && isArray(entry?.value)) {
      addSurvivors(
        builder,
        batch,
        index,
        entry.value.map((value) => !goes(named, { ...key, value })),
      );
    } else if (!entry || !goes(named, entry)) {
      builder.add(keyBytes(batch, index), valueBytes(batch, index));
    }
  }

  return (batch) =>
    ledger.settle(() => {
      const builder = new BatchBuilder(batch);
      for (let index = 0; index < entryCount(batch); index++) {
        try {
          addUnlessDeleted(builder, batch, index);
        } catch (error) {
          throw inEntry(error, operator, piece, codec, batch, index);
        }
      }
      return builder.build();
    });
}

export const deleteEntries: Step = (savepoint, { plan }, ledger) =>
  settle(() =>
    rewriteStates(savepoint, (operator, piece) => {
      const { knowledge } = savepoint;
      const matchers = stateRule(plan, operator, piece.info.name).delete!.map((deletion) =>
        compileDeletion(deletion, operator, piece, knowledge, ledger),
      );
      return matchers.length === 0
        ? undefined
        : { stage: () => deletingStage(matchers, operator, piece, knowledge, ledger), isShareable: true };
    }),
  );
