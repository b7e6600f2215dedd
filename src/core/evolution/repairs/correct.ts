import { sameBytes } from '../../bytes/compare.ts';
import { InputError, ValueError } from '../../bytes/errors.ts';
import { settle } from '../../bytes/pending.ts';
import { bytesOf } from '../../bytes/writer.ts';
import { BatchBuilder, keyBytes, valueBytes } from '../../savepoint/batch-builder.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../../savepoint/part.ts';
import { rewriteStates, type StateRewrite } from '../../savepoint/rewrite.ts';
import type { Operator, StatePiece } from '../../savepoint/savepoint.ts';
import { PojoSnapshot } from '../../serializers/pojo.ts';
import { type Knowledge, walkSnapshots } from '../../serializers/type-serializer.ts';
import { excerpt, isArray, rawReason, type Value, type ValuePath, valueAt } from '../../serializers/value.ts';
import { VOID_NAMESPACE } from '../../serializers/windows.ts';
import { inEntry } from '../entry-error.ts';
import { resolveFields } from '../field-path.ts';
import type { Ledger } from '../ledger.ts';
import { stateRule } from '../plan/rules.ts';
import type { Correction } from '../plan/schema.ts';
import type { Step } from '../step.ts';
import { compileName, nameText } from './entry-name.ts';

function withValueAt(root: Value, [step, ...rest]: ValuePath, value: Value): Value {
  if (step === undefined) return value;
  const inner = valueAt(root, [step]);
  if (inner === undefined) throw new ValueError(`${excerpt(root)} has no ${step} to correct`);
  const changed = withValueAt(inner, rest, value);
  return isArray(root) ? root.with(Number(step), changed) : { ...(root as object), [step]: changed };
}

/** A correction is of one entry, so it must name all that tells it from the others. */
function checkNamesOne(correction: Correction, { info, schema }: StatePiece): void {
  if (!schema.value) throw new InputError(`The state ${info.name} holds timers, which have no value to correct.`);
  const hasNamespace = schema.namespace && schema.namespace.className !== VOID_NAMESPACE.className;
  const isList = info.kind === 'operator-list' || info.kind === 'union';
  const needed = { key: schema.key, namespace: hasNamespace, mapKey: schema.mapKey, subtask: isList, element: isList };
  const lacking = Object.entries(needed).find(
    ([member, isNeeded]) => isNeeded && correction[member as keyof Correction] === undefined,
  );
  if (lacking) throw new InputError(`A correction in the state ${info.name} must name the entry's "${lacking[0]}".`);
  if (correction.element !== undefined && !isList)
    throw new InputError(`The state ${info.name} has no "element". In a keyed list, start "field" with the index.`);
}

function pathOf({ field }: Correction, { info, schema }: StatePiece): ValuePath {
  const names = field?.split('.') ?? [];
  const index = info.kind === 'list' ? names.splice(0, 1) : [];
  return [...index, ...resolveFields(schema.value, names)];
}

function correctState(
  corrections: readonly Correction[],
  operator: Operator,
  piece: StatePiece,
  knowledge: Knowledge,
  ledger: Ledger,
): StateRewrite {
  const where = { operator: operator.id, state: piece.info.name };
  const codec = new EntryCodec(piece.info.kind, piece.schema, knowledge);
  const encode = (value: Value): Uint8Array => bytesOf((out) => codec.valueSerializer!.write(out, value));
  const compiled = corrections.map((correction) => {
    checkNamesOne(correction, piece);
    const name = [nameText(correction), correction.element === undefined ? '' : `element ${correction.element}`]
      .filter(Boolean)
      .join(', ');
    const tally = ledger.note({
      ...where,
      path: correction.field,
      kind: 'change',
      message: `Set to ${excerpt(correction.value)} at ${name}`,
      unit: 'values',
      ifUnused: `The plan corrects the entry with ${name} in the state ${where.state}, which has none.`,
    });
    const holdsPojo = [...walkSnapshots(piece.schema.value!)].some((snapshot) => snapshot instanceof PojoSnapshot);
    return {
      ...correction,
      tally,
      holdsPojo,
      path: pathOf(correction, piece),
      hasName: compileName(correction, piece, knowledge),
    };
  });

  function corrected(batch: EntryBatch, index: number, element: number): Uint8Array {
    const key = codec.key(batch, index);
    const mine = compiled.filter((one) => one.hasName(key) && (one.element ?? element) === element);
    if (mine.length === 0) return valueBytes(batch, index);
    let value = codec.value(batch, index) as Value;
    const unreadable = batch.unsplit ?? (mine[0]!.path.length > 0 ? rawReason(value) : undefined);
    if (unreadable !== undefined)
      throw new ValueError(`a value that is not wholly decoded cannot be corrected in part. ${unreadable}`);
    if (mine[0]!.path.length > 0 && !sameBytes(encode(value), valueBytes(batch, index))) {
      ledger.note({
        ...where,
        kind: 'change',
        message: 'The rest of a corrected value is written anew, with equal values in other bytes',
        unit: 'values',
      }).count++;
    }
    for (const one of mine) {
      if (
        one.value === null &&
        one.holdsPojo &&
        ['number', 'bigint', 'boolean'].includes(typeof valueAt(value, one.path))
      ) {
        ledger.note({
          ...where,
          path: one.field,
          kind: 'doubt',
          message: 'It is set to null, which fails the restore if the field is a primitive.',
        });
      }
      value = withValueAt(value, one.path, one.value);
      one.tally.count++;
    }
    return encode(value);
  }

  return {
    stage() {
      let passed = 0;
      return async (batch) => {
        const result = await ledger.settle(() => {
          const builder = new BatchBuilder(batch);
          for (let index = 0; index < entryCount(batch); index++) {
            try {
              builder.add(keyBytes(batch, index), corrected(batch, index, passed + index));
            } catch (error) {
              throw inEntry(error, operator, piece, codec, batch, index);
            }
          }
          return builder.build();
        });
        passed += entryCount(batch);
        return result;
      };
    },
  };
}

export const correctValues: Step = (savepoint, { plan }, ledger) =>
  settle(() =>
    rewriteStates(savepoint, (operator, piece) => {
      const corrections = stateRule(plan, operator, piece.info.name).set!;
      return corrections.length === 0
        ? undefined
        : correctState(corrections, operator, piece, savepoint.knowledge, ledger);
    }),
  );
