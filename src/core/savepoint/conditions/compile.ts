import { InputError, ValueError } from '../../io/errors.ts';
import type { SubtaskStateView } from '../savepoint.ts';
import { undecided } from '../../model/compare-values.ts';
import { misfitText } from '../../model/parse-value.ts';
import type { DecodeContext } from '../../model/snapshot.ts';
import { isArray, isRaw, type Value, type ValuePath } from '../../model/value.ts';
import { type EntryField, EntryFields, type Subject } from './entry-fields.ts';
import { compilePredicate, type Predicate } from './predicate.ts';
import { type Comparison, type Condition, conditionsText } from '../../plan/conditions.ts';

/** A comparison that has been checked against the state's types. */
export interface Check extends Omit<EntryField, 'type'> {
  readonly holds: Predicate;
}

export type Logic = Check | { readonly join: 'and' | 'or' | 'not'; readonly parts: readonly Logic[] };

function checkOf(comparison: Comparison, fields: EntryFields): Logic {
  const own = fields.get(comparison.field);
  const isList = fields.kind === 'list' && comparison.field === 'value';
  const { is, value } = comparison;
  const checkAt = ({ member, path, type }: EntryField): Check => ({
    member,
    path,
    holds: compilePredicate(comparison, type),
  });
  // Without a type, an array may be one element as well as all of them.
  if (isList && own.type.kind === 'opaque' && isArray(value) && (is === '=' || is === '!='))
    return { join: is === '=' ? 'or' : 'and', parts: [own, fields.wholeList].map(checkAt) };
  let first: ValueError | undefined;
  for (const field of isList ? [own, fields.wholeList] : [own]) {
    try {
      return checkAt(field);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      first ??= error;
    }
  }
  throw new InputError(`${conditionsText([comparison])} cannot be tested: ${misfitText(first!)}`);
}

function logicOf(condition: Condition, check: (comparison: Comparison) => Logic): Logic {
  if ('field' in condition) return check(condition);
  const [join, parts] =
    'not' in condition
      ? (['not', [condition.not]] as const)
      : 'or' in condition
        ? (['or', condition.or] as const)
        : (['and', condition.and] as const);
  return { join, parts: parts.map((part) => logicOf(part, check)) };
}

/**
 * Checks conditions that must all hold against the types of one piece of a state. What only `others` of its pieces
 * have, such as the field of a subclass that one subtask met, is no error. Throws `InputError`.
 */
export function checkConditions(
  conditions: readonly Condition[],
  view: SubtaskStateView,
  others: readonly SubtaskStateView[],
  decoding: DecodeContext,
): Logic {
  const fieldsOf = ({ info, schema }: SubtaskStateView): EntryFields => new EntryFields(info.kind, schema, decoding);
  const own = fieldsOf(view);
  return logicOf({ and: conditions }, (comparison) => {
    let first: InputError | undefined;
    for (const one of [view, ...others]) {
      try {
        return checkOf(comparison, one === view ? own : fieldsOf(one));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        first ??= error;
      }
    }
    throw first!;
  });
}

export function checksOf(logic: Logic): Check[] {
  return 'join' in logic ? logic.parts.flatMap(checksOf) : [logic];
}

/** Joins the tests that `compile` makes of each check. */
export function compileLogic<Input>(
  logic: Logic,
  compile: (check: Check) => (input: Input) => boolean,
): (input: Input) => boolean {
  if (!('join' in logic)) return compile(logic);
  const tests = logic.parts.map((part) => compileLogic(part, compile));
  const [first] = tests;
  if (logic.join === 'not') return (input) => !first!(input);
  if (tests.length === 1) return first!;
  const decisive = logic.join === 'or';
  return (input) => {
    for (const test of tests) if (test(input) === decisive) return decisive;
    return !decisive;
  };
}

/** A field within a null is null. One that the value lacks, as another subclass would, matches nothing. */
export function holdsAt(holds: Predicate, root: Value | undefined, path: ValuePath): boolean {
  let value = root;
  for (let step = 0; value !== undefined; step++) {
    if (isRaw(value)) throw undecided(value);
    if (step === path.length || value === null) return holds(value);
    if (typeof value !== 'object' || !Object.hasOwn(value, path[step]!)) return false;
    value = (value as Record<string | number, Value>)[path[step]!];
  }
  return false;
}

/** The test throws `ValueError` where a field lies in bytes that were not decoded. */
export function subjectTest(logic: Logic): (subject: Subject) => boolean {
  return compileLogic<Subject>(
    logic,
    ({ member, path, holds }) =>
      (subject) =>
        holdsAt(holds, subject[member], path),
  );
}
