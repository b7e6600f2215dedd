import { ValueError } from '../../io/errors.ts';
import { equalValues, orderAgainst, undecided } from '../../model/compare-values.ts';
import { conforms, type DataType, isShownAsText, isTime, positional, TYPES } from '../../model/data-type.ts';
import { digitsOf } from '../../model/literal.ts';
import { asNanos } from '../../model/parse-time.ts';
import { asText, inBranches, parseValue, taggedBranch } from '../../model/parse-value.ts';
import { asArray, isArray, isRaw, type Value } from '../../model/value.ts';
import type { Comparison } from '../../plan/conditions.ts';

/** Is asked of a stored value that is not raw itself. */
export type Predicate = (stored: Value) => boolean;

type Compile = (literal: Value, type: DataType) => Predicate;

/** A value in a union is compared as what it is, and one of a branch that the literal does not fit never matches. */
const byBranch =
  (compile: Compile): Compile =>
  (literal, type) => {
    const tagged = taggedBranch(literal, type);
    if (!tagged && type.kind !== 'union') return compile(literal, type);
    const [own, branches] = tagged ? [tagged[0], [tagged[1]]] : [literal, type.kind === 'union' ? type.branches : []];
    const tests = inBranches(branches, (branch) => ({ branch, holds: byBranch(compile)(own, branch) }));
    return (stored) => tests.some(({ branch, holds }) => conforms(stored, branch) && holds(stored));
  };

const equalTo = byBranch((literal, type) => {
  // A plain number would be a count in the stored unit, which the table never shows.
  if (isTime(type) && literal !== null) asNanos(literal, type.kind);
  const wanted = parseValue(type.kind === 'char' ? (digitsOf(literal) ?? literal) : literal, type);
  return (stored) => equalValues(stored, wanted, type);
});

const ordered = (holds: (order: number) => boolean): Compile =>
  byBranch((literal, type) => {
    if (literal === null) throw new ValueError('null has no order. Write = null or != null');
    const order = orderAgainst(literal, type);
    return (stored) => stored !== null && holds(order(stored));
  });

function inText(literal: Value, type: DataType, holds: (stored: string, part: string) => boolean): Predicate {
  if (type.kind !== 'opaque' && !isShownAsText(type)) throw new ValueError('its values are not text');
  const part = asText(literal);
  return (stored) => typeof stored === 'string' && holds(stored, part);
}

function someItem(holds: Predicate): Predicate {
  return (stored) => {
    if (!isArray(stored)) return false;
    if (stored.some((item) => !isRaw(item) && holds(item))) return true;
    const raw = stored.find(isRaw);
    if (raw) throw undecided(raw);
    return false;
  };
}

const anyOf =
  (tests: readonly Predicate[]): Predicate =>
  (stored) =>
    tests.some((holds) => holds(stored));

const contains: Compile = byBranch((literal, type) => {
  if (type.kind === 'list') return someItem(equalTo(literal, type.element));
  if (type.kind === 'map') {
    const asPair = (part: DataType): Predicate => {
      const holds = equalTo(literal, part);
      return part === type.key ? (pair) => holds(asArray(pair)[0]!) : holds;
    };
    return someItem(anyOf(inBranches([type.key, positional('tuple', [type.key, type.value])], asPair)));
  }
  if (type.kind === 'record' && type.form === 'tuple' && type.fields.length > 0)
    return someItem(equalTo(literal, { kind: 'union', branches: type.fields.map((field) => field.type) }));
  if (type.kind !== 'opaque') return inText(literal, type, (stored, part) => stored.includes(part));
  return anyOf(inBranches([{ kind: 'list', element: type }, TYPES.string], (form) => contains(literal, form)));
});

const PREDICATES: Readonly<Record<Comparison['is'], Compile>> = {
  '=': equalTo,
  '!='(literal, type) {
    const isEqual = equalTo(literal, type);
    return (stored) => !isEqual(stored);
  },
  '<': ordered((order) => order < 0),
  '<=': ordered((order) => order <= 0),
  '>': ordered((order) => order > 0),
  '>=': ordered((order) => order >= 0),
  contains,
  'starts-with': byBranch((literal, type) => inText(literal, type, (stored, part) => stored.startsWith(part))),
  in: (literal, type) => anyOf(asArray(literal).map((one) => equalTo(one, type))),
};

/** Throws `ValueError` if the comparison or its value does not fit the type. */
export function compilePredicate({ is, value }: Comparison, type: DataType): Predicate {
  return PREDICATES[is](value, type);
}
