import { InputError } from '../../bytes/errors.ts';
import { compileConditions, locateField } from '../../evolution/condition.ts';
import type { Condition } from '../../evolution/plan/schema.ts';
import type { Entry } from '../../savepoint/entry-codec.ts';
import type { KeyGroupRange } from '../../savepoint/metadata/keyed-handle.ts';
import type { State, StatePiece } from '../../savepoint/savepoint.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import type { SchemaSlot, StateSchema } from '../../savepoint/state-info.ts';
import type { Knowledge } from '../../serializers/type-serializer.ts';
import { isArray } from '../../serializers/value.ts';
import { parseConditions } from './condition-text.ts';
import { fieldTest } from './field-test.ts';
import { selectKey } from './key.ts';
import type { EntryTest, LocatedEntry, RowSelection } from './selection.ts';
import { textTest } from './text-test.ts';

/** What narrows a state's entries, as a person typed it. All that is given must hold. */
export interface EntryFilter {
  /** Conditions in their text form. */
  readonly where?: string | undefined;
  /** Found in any key or value, in any case. */
  readonly text?: string | undefined;
  readonly key?: string | undefined;
  readonly subtask?: number | undefined;
  readonly keyGroups?: KeyGroupRange | undefined;
}

const SCALAR = /^(String|boolean|byte|short|char|int|long|float|double|BigDecimal|BigInteger)$/;

/** The member of an entry that a condition looks at. A field that cannot exist is an error, not an empty result. */
function slotOf(schema: StateSchema, { field }: Condition): SchemaSlot {
  const { slot, path } = locateField(schema, field);
  const type = schema[slot]?.describe().type;
  if (path.length === 0 || (type !== undefined && !SCALAR.test(type))) return slot;
  const what = type === undefined ? "a timer's time" : `the ${slot} itself, a ${type}`;
  throw new InputError(`There is no field ${JSON.stringify(field)}. Write ${slot} for ${what}.`);
}

/** Decodes only the side of an entry that the conditions look at. A list matches if one of its elements does. */
function pieceTest(conditions: readonly Condition[], { info, schema }: StatePiece): EntryTest {
  const slots = conditions.map((condition) => slotOf(schema, condition));
  const holds = compileConditions(conditions, schema);
  if (info.kind === 'timer' || !slots.includes('value'))
    return ({ codec, batch, index }) => holds(codec.key(batch, index));
  const decode = slots.every((slot) => slot === 'value')
    ? ({ codec, batch, index }: LocatedEntry): Partial<Entry> => ({ value: codec.value(batch, index)! })
    : ({ codec, batch, index }: LocatedEntry): Partial<Entry> => codec.decode(batch, index);
  if (info.kind !== 'list') return (located) => holds(decode(located));
  return (located) => {
    const entry = decode(located);
    return isArray(entry.value) ? entry.value.some((value) => holds({ ...entry, value })) : holds(entry);
  };
}

function conditionTest(conditions: readonly Condition[], { pieces }: State, knowledge: Knowledge): EntryTest {
  const tests = new Map(
    pieces.map((piece) => [
      piece,
      { whole: pieceTest(conditions, piece), quick: fieldTest(conditions, piece, knowledge) },
    ]),
  );
  let current = { piece: pieces[0], ...tests.get(pieces[0]!)! };
  return (entry) => {
    if (entry.piece !== current.piece) current = { piece: entry.piece, ...tests.get(entry.piece)! };
    return current.quick?.(entry.batch, entry.index) ?? current.whole(entry);
  };
}

function overlap(left: KeyGroupRange | undefined, right: KeyGroupRange | undefined): KeyGroupRange | undefined {
  if (!left || !right) return left ?? right;
  const first = Math.max(left.first, right.first);
  return { first, count: Math.max(0, Math.min(left.first + left.count, right.first + right.count) - first) };
}

/**
 * Throws `InputError` for a filter that does not fit the state. The result's `test` throws `ValueError` for an entry
 * that cannot be decided because it is not decoded.
 */
export function compileFilter(selected: SelectedState, filter: EntryFilter, knowledge: Knowledge): RowSelection {
  const { where, text, key, subtask, keyGroups } = filter;
  const ofKey = key === undefined ? {} : selectKey(selected, key, knowledge);
  const tests = [
    ofKey.test,
    where === undefined ? undefined : conditionTest(parseConditions(where), selected.state, knowledge),
    text === undefined ? undefined : textTest(text, selected.state, knowledge),
  ].filter((test) => test !== undefined);
  return {
    subtask,
    keyGroups: overlap(keyGroups, ofKey.keyGroups),
    keyPrefix: ofKey.keyPrefix,
    test: tests.length > 1 ? (entry) => tests.every((test) => test(entry)) : tests[0],
    task: { kind: 'filter', settings: filter },
  };
}
