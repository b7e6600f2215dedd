import { ValueError } from '../io/errors.ts';
import { fromHex, toBase64 } from '../io/text.ts';
import { shortName } from '../java/type-text.ts';
import {
  type DataType,
  type EnumType,
  integerRange,
  type IntegerType,
  isNumeric,
  isShownAsText,
  positional,
  type RecordType,
  TYPES,
  type UnionType,
} from './data-type.ts';
import { formatUuid, uuidBytes } from './jdk-text.ts';
import { compareDecimals, decimalOf, digitsOf, isDigits, parseLiteral, rescaled, untyped } from './literal.ts';
import { suggestion } from './nearest.ts';
import { type Decimal, doubleValue, floatValue, formatDecimal } from './numbers.ts';
import { asNanos, NANOS_PER_MILLI, parseTimeValue, refuseOtherUnits } from './parse-time.ts';
import { asArray, asBytes, asObject, excerpt, inField, isArray, isObject, isRaw, misfit, type Value } from './value.ts';

/** A `ValueError`'s message as the end of a sentence, with the field that it is about. */
export function misfitText({ path = [], message }: Error & Partial<Pick<ValueError, 'path'>>): string {
  return `${path.length > 0 ? `in ${path.join('.')}, ` : ''}${message}${/[.?]$/.test(message) ? '' : '.'}`;
}

/** Text is taken letter for letter, and so is a number or a boolean that was typed without quotes. */
export function asText(literal: Value): string {
  const text = typeof literal === 'string' || typeof literal === 'boolean' ? String(literal) : digitsOf(literal);
  if (text === undefined) throw misfit(literal, 'text');
  return text;
}

const numberText = (literal: Value): string =>
  typeof literal === 'string' ? literal.trim() : (digitsOf(literal) ?? '');

/** The exact number, whether or not the type has room for it. */
export function asDecimal(literal: Value, type: DataType): Decimal {
  const decimal = decimalOf(numberText(literal));
  if (decimal && type.kind === 'integer' && type.isClockTime) refuseOtherUnits(decimal);
  if (decimal) return decimal;
  if (type.kind !== 'integer' || !type.isEpochMillis) throw misfit(literal, 'a number');
  return { unscaled: asNanos(literal, 'instant'), scale: String(NANOS_PER_MILLI).length - 1 };
}

function exactly(decimal: Decimal, scale: number): bigint | undefined {
  const unscaled = rescaled(decimal, scale);
  return compareDecimals({ unscaled, scale }, decimal) === 0 ? unscaled : undefined;
}

function parseInteger(literal: Value, type: IntegerType): number | bigint {
  const whole = exactly(asDecimal(literal, type), 0);
  const [lowest, highest] = integerRange(type);
  if (whole === undefined || whole < lowest || whole > highest)
    throw misfit(
      literal,
      type.isEpochMillis ? 'a time in whole milliseconds' : `a whole number from ${lowest} to ${highest}`,
    );
  return type.bits === 64 ? whole : Number(whole);
}

function parseDecimalValue(literal: Value, type: Extract<DataType, { kind: 'decimal' }>): string {
  const given = asDecimal(literal, type);
  const { precision, scale } = type;
  if (precision === undefined || scale === undefined) return formatDecimal(given);
  const unscaled = exactly(given, scale);
  if (unscaled === undefined || String(unscaled).replace('-', '').length > precision)
    throw misfit(literal, `a decimal of at most ${precision} digits, ${scale} of them after the point`);
  return formatDecimal({ unscaled, scale });
}

/** Rounding to a double first is wrong only where that lands half way between two floats. */
function nearestFloat(double: number, exact: Decimal): number {
  const float = Math.fround(double);
  const other = 2 * double - float;
  if (float === double || !Number.isFinite(float) || Math.fround(other) !== other) return float;
  const half = { unscaled: BigInt(double * 2 ** 150) * 5n ** 150n, scale: 150 };
  return compareDecimals(exact, half) === Math.sign(other - float) ? other : float;
}

/** The nearest value of the type, as Java reads the same digits. */
function parseFloating(literal: Value, bits: 32 | 64): Value {
  const text = Object.is(literal, -0) ? '-0' : numberText(literal);
  if (/^(NaN|[+-]?Infinity)$/.test(text)) return doubleValue(Number(text));
  const exact = asDecimal(literal, TYPES.double);
  const rounded = bits === 32 ? nearestFloat(Number(text), exact) : Number(text);
  if (!Number.isFinite(rounded) || (rounded === 0 && exact.unscaled !== 0n))
    throw misfit(literal, `within the range of a ${bits === 32 ? 'float' : 'double'}`);
  return bits === 32 ? floatValue(rounded) : rounded;
}

/** Base64, or pairs of hexadecimal digits with spaces between them, as the table has them. No text is both. */
function parseBytes(literal: Value, size: number | undefined): string {
  const text = (isArray(literal) && literal.length === 0) || literal === '[]' ? '' : asText(literal).trim();
  const isHex = /^[\da-f]{2}( [\da-f]{2})*$/i.test(text);
  return toBase64(asBytes(isHex ? toBase64(fromHex(text.replaceAll(' ', '').toLowerCase())) : text, size));
}

function parseConstant(literal: Value, { name, constants }: EnumType): string {
  const text = asText(literal);
  if (!constants.includes(text))
    throw misfit(literal, `a constant of ${shortName(name)}${suggestion(text, constants)}`);
  return text;
}

/** A text that was typed for a list, a map or a record is read as its JSON. */
function unfolded(literal: Value): Value {
  if (typeof literal !== 'string' || !/^\s*[[{]/.test(literal)) return literal;
  try {
    return parseLiteral(literal);
  } catch (error) {
    if (error instanceof SyntaxError) throw misfit(literal, `valid JSON: ${error.message}`);
    throw error;
  }
}

function within(name: string | number, literal: Value, type: DataType): Value {
  try {
    return parseValue(literal, type);
  } catch (error) {
    throw inField(error, String(name));
  }
}

function parseObject(literal: Value, type: RecordType): Value {
  if (isDigits(literal)) throw misfit(literal, 'an object');
  const { '@class': className = type.name, ...members } = asObject(literal);
  const own = className === type.name ? type : type.subclasses?.find(({ name }) => name === className);
  // Only the serializer can tell whether it knows a class that the type does not list.
  if (!own) return untyped(literal);
  const names = own.fields.map(({ name }) => name);
  const owner = own.name === undefined ? 'the value' : shortName(own.name);
  const stranger = Object.keys(members).find((name) => !names.includes(name));
  if (stranger !== undefined) throw new ValueError(`${owner} has no field ${stranger}${suggestion(stranger, names)}`);
  const fields = own.fields.flatMap(({ name, type: fieldType, isLeftOver }) => {
    if (Object.hasOwn(members, name)) return [[name, within(name, members[name]!, fieldType)] as const];
    if (isLeftOver) return [];
    throw new ValueError(`the field ${name} of ${owner} is not given`);
  });
  return Object.fromEntries(own === type ? fields : [['@class', className!], ...fields]);
}

function parseRecord(literal: Value, type: RecordType): Value {
  const { form, fields } = type;
  if (form === 'object') return parseObject(literal, type);
  const items = (given: Value | undefined): Value[] =>
    asArray(given, fields.length).map((item, index) => within(fields[index]!.name, item, fields[index]!.type));
  if (form === 'tuple') return items(literal);
  const row = isArray(literal) ? { kind: '+I', fields: literal } : asObject(literal);
  return { kind: within('kind', row.kind ?? '+I', TYPES.rowKind), fields: items(row.fields) };
}

/** What `attempt` gives for each branch that it fits. If it fits none, this throws why it does not fit the first. */
export function inBranches<Result>(branches: readonly DataType[], attempt: (branch: DataType) => Result): Result[] {
  let first: unknown;
  const results = branches.flatMap((branch) => {
    try {
      return [attempt(branch)];
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      first ??= error;
      return [];
    }
  });
  if (results.length === 0) throw first;
  return results;
}

function parseBranch(literal: Value, { branches }: UnionType): Value {
  const fitting = inBranches(branches, (branch) => ({ branch, value: parseValue(literal, branch) }));
  // How it was written decides between "42" and 42.
  const isAsWritten = (branch: DataType): boolean =>
    typeof literal === 'string'
      ? isShownAsText(branch)
      : typeof literal === 'boolean'
        ? branch.kind === 'boolean'
        : isNumeric(branch);
  const preferred = fitting.filter(({ branch }) => isAsWritten(branch));
  const [first, second] = preferred.length > 0 ? preferred : fitting;
  if (second && digitsOf(literal) !== undefined)
    throw new ValueError(`${excerpt(literal)} could be of several types: say which, as in {"@type": …, "value": …}`);
  return first!.value;
}

/** The branch that `{"@type": …, "value": …}` picks, and its value. */
export function taggedBranch(literal: Value, type: DataType): readonly [Value, DataType] | undefined {
  if (!isObject(literal) || !('@type' in literal) || type.kind === 'opaque') return undefined;
  if (type.kind !== 'union' || literal['@type'] === 'null') return [literal.value ?? null, type];
  const [tag, tags] = [asText(literal['@type']!), type.tags ?? []];
  if (!tags.includes(tag)) throw misfit(tag, `a branch of the union${suggestion(tag, tags)}`);
  return [literal.value ?? null, type.branches[tags.indexOf(tag)]!];
}

/**
 * Turns what was typed, or written in a plan, into a value of this type in the form that `dump` prints. No digit is
 * lost on the way, except where the type is a float or a double. Throws `ValueError`.
 */
export function parseValue(literal: Value, type: DataType): Value {
  if (literal === null || isRaw(literal)) return literal;
  const tagged = taggedBranch(literal, type);
  if (tagged) return { ...asObject(literal), value: parseValue(...tagged) };
  if ('takesCount' in type && digitsOf(literal) !== undefined) return parseInteger(literal, TYPES.long);
  switch (type.kind) {
    case 'opaque':
      return untyped(literal);
    case 'null':
      throw misfit(literal, 'null');
    case 'boolean': {
      const text = typeof literal === 'string' ? literal.trim().toLowerCase() : literal;
      if (text === true || text === 'true') return true;
      if (text === false || text === 'false') return false;
      throw misfit(literal, 'true or false');
    }
    case 'string':
      return asText(literal);
    case 'char':
      if (asText(literal).length !== 1) throw misfit(literal, 'one character');
      return asText(literal);
    case 'uuid':
      return formatUuid(uuidBytes(asText(literal).trim().toLowerCase()));
    case 'bytes':
      return parseBytes(literal, type.size);
    case 'integer':
      return parseInteger(literal, type);
    case 'big-integer': {
      const whole = exactly(asDecimal(literal, type), 0);
      if (whole === undefined) throw misfit(literal, 'a whole number');
      return String(whole);
    }
    case 'decimal':
      return parseDecimalValue(literal, type);
    case 'float':
      return parseFloating(literal, type.bits);
    case 'enum':
      return parseConstant(literal, type);
    case 'list':
      return asArray(unfolded(literal)).map((item, index) => within(index, item, type.element));
    case 'map': {
      const pair = positional('tuple', [type.key, type.value]);
      return asArray(unfolded(literal)).map((item, index) => within(index, item, pair));
    }
    case 'record':
      return parseRecord(unfolded(literal), type);
    case 'union':
      return parseBranch(literal, type);
    default:
      return parseTimeValue(literal, type);
  }
}
