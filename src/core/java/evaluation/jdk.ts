// The few members of the JDK, and of Avro, whose results are known without their code.

import type { PrimitiveName } from '../model.ts';
import { classType, shortName } from '../type-text.ts';
import { coerce, concatenate, convert, printed } from './arithmetic.ts';
import { storable } from './arrays.ts';
import { BOXES, escape, primitive, Unknowable, type Value, wholeNumber } from './values.ts';

const DECIMAL = 'java.math.BigDecimal';
const INTEGER = 'java.math.BigInteger';
const MAX_SCALE = 1000;

const NOT_FINITE = { POSITIVE_INFINITY: Infinity, NEGATIVE_INFINITY: -Infinity, NaN: Number.NaN };
const BOX_CONSTANTS: Partial<Record<PrimitiveName, Record<string, number | bigint>>> = {
  boolean: { TRUE: 1, FALSE: 0 },
  byte: { MIN_VALUE: -128, MAX_VALUE: 127 },
  char: { MIN_VALUE: 0, MAX_VALUE: 0xffff },
  short: { MIN_VALUE: -32_768, MAX_VALUE: 32_767 },
  int: { MIN_VALUE: -(2 ** 31), MAX_VALUE: 2 ** 31 - 1 },
  long: { MIN_VALUE: -(2n ** 63n), MAX_VALUE: 2n ** 63n - 1n },
  float: { MIN_VALUE: 2 ** -149, MAX_VALUE: (2 - 2 ** -23) * 2 ** 127, MIN_NORMAL: 2 ** -126, ...NOT_FINITE },
  double: { MIN_VALUE: Number.MIN_VALUE, MAX_VALUE: Number.MAX_VALUE, MIN_NORMAL: 2 ** -1022, ...NOT_FINITE },
};
const BIG_CONSTANTS = new Map(Object.entries({ ZERO: '0', ONE: '1', TWO: '2', TEN: '10' }));
const ENUMS = /^java\.(util\.concurrent\.TimeUnit|time\.(DayOfWeek|Month|temporal\.ChronoUnit)|math\.RoundingMode)$/;
const LISTS = /^java\.util\.(ArrayList|LinkedList|Vector|ArrayDeque|concurrent\.CopyOnWriteArrayList)$/;
/** As Flink, Guava, Commons Lang and Spring name them. */
const ASSERTIONS = /^(checkArgument|checkState|isTrue)$/;
const SETS_AND_MAPS = /^java\.util\.((Hash|LinkedHash|Tree)(Set|Map)|concurrent\.ConcurrentHashMap)$/;

const immutable = (kind: 'list' | 'empty', items: Value[] = []): Value => ({
  kind,
  contents: { items, isImmutable: true },
});

export function jdkField(className: string, name: string): Value | undefined {
  const type = BOXES.get(className);
  const constants = (type && BOX_CONSTANTS[type]) ?? {};
  if (type && Object.hasOwn(constants, name)) return primitive(type, constants[name]!);
  if (type && type !== 'boolean' && (name === 'SIZE' || name === 'BYTES')) {
    const bytes = { byte: 1, char: 2, short: 2, int: 4, float: 4, long: 8, double: 8, void: 0 }[type];
    return primitive('int', name === 'SIZE' ? bytes * 8 : bytes);
  }
  if (className === 'java.lang.Math' && (name === 'PI' || name === 'E')) return primitive('double', Math[name]);
  if ((className === DECIMAL || className === INTEGER) && BIG_CONSTANTS.has(name))
    return { kind: 'named', className, text: BIG_CONSTANTS.get(name)! };
  if (className === 'java.util.Collections' && /^EMPTY_(LIST|SET|MAP)$/.test(name))
    return immutable(name === 'EMPTY_LIST' ? 'list' : 'empty');
  return ENUMS.test(className) ? { kind: 'named', className, text: name } : undefined;
}

/** A negative scale is left unknown, as plain digits do not keep it. */
function bigNumber(className: string, text: string | undefined, shift = 0): Value | undefined {
  const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text ?? '');
  if (!match || (className === INTEGER && /[.eE]/.test(match[0]))) return undefined;
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  const scale = fraction.length - Number(exponent) + shift;
  if (scale < 0 || scale > MAX_SCALE) return undefined;
  const digits = `${whole}${fraction}`.replace(/^0+/, '');
  const padded = digits.padStart(scale + 1, '0');
  const plain = scale === 0 ? padded : `${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
  return { kind: 'named', className, text: (sign === '-' && digits !== '' ? '-' : '') + plain };
}

function wholeText(value: Value | undefined): string | undefined {
  return value?.kind === 'primitive' && value.type === 'long' ? String(value.value) : wholeNumber(value)?.toString();
}

function boxed(className: string, args: readonly Value[]): Value | undefined {
  return args.length === 1 && args[0]?.kind === 'primitive' ? coerce(args[0], classType(className)) : undefined;
}

function knownObject(className: string, args: readonly Value[]): Value | undefined {
  const [first] = args;
  if (BOXES.has(className)) return boxed(className, args);
  if (className === 'org.apache.avro.Schema$Parser') return { kind: 'schema-parser' };
  if (args.length > 1) return undefined;
  if (className === DECIMAL || className === INTEGER)
    return bigNumber(className, first?.kind === 'string' ? first.text : wholeText(first));
  if (className === 'java.lang.String') return !first || first.kind === 'string' ? concatenate(args) : undefined;
  if (className === 'java.lang.StringBuilder' && !first) return { kind: 'builder', contents: { items: [] } };
  const kind = LISTS.test(className) ? 'list' : SETS_AND_MAPS.test(className) ? 'empty' : undefined;
  if (kind && (!first || wholeNumber(first) !== undefined)) return { kind, contents: { items: [], className } };
  if (kind === 'list' && first?.kind === 'list' && !first.contents.lost)
    return { kind, contents: { items: [...first.contents.items], className } };
  return undefined;
}

export function newObject(className: string, args: readonly Value[]): Value {
  return knownObject(className, args) ?? escape(args, `it calls new ${shortName(className)}(…)`);
}

/** Source passes the items of a variadic call one by one, and bytecode as an array. */
function spread(args: readonly Value[]): Extract<Value, { kind: 'array' }> | undefined {
  const [only] = args;
  return args.length === 1 && only?.kind === 'array' && only.component.kind !== 'primitive' ? only : undefined;
}

function schemaOf(args: readonly Value[]): Value | undefined {
  const parts = args.flatMap((part) => (part.kind === 'array' && !part.contents.lost ? part.contents.items : part));
  const joined = parts.every(({ kind }) => kind === 'string') ? concatenate(parts) : undefined;
  return joined?.kind === 'string' ? { kind: 'schema', text: joined.text } : undefined;
}

function knownStatic(className: string, name: string, args: readonly Value[]): Value | undefined {
  const [first, second] = args;
  if (name === 'valueOf' && BOXES.has(className)) return boxed(className, args);
  const array = spread(args);
  switch (`${className}.${name}`) {
    case `${INTEGER}.valueOf`:
      return bigNumber(className, wholeText(first));
    case `${DECIMAL}.valueOf`: {
      if (first?.kind !== 'primitive') return undefined;
      const scale = second ? wholeNumber(second) : 0;
      return scale === undefined
        ? undefined
        : bigNumber(className, wholeText(first) ?? printed(convert(first, 'double')), scale);
    }
    case 'java.util.Collections.emptyList':
    case 'java.util.Collections.singletonList':
      return immutable('list', args.map(storable));
    case 'java.util.Collections.emptySet':
    case 'java.util.Collections.emptyMap':
    case 'java.util.Set.of':
    case 'java.util.Map.of':
      return first ? undefined : immutable('empty');
    case 'java.util.List.of':
      return array?.contents.lost ? undefined : immutable('list', (array?.contents.items ?? args).map(storable));
    case 'java.util.Arrays.asList':
      return { kind: 'list', contents: array?.contents ?? { items: args.map(storable) } };
    case 'org.apache.avro.Schema.parse':
      return schemaOf(args);
    default:
      return undefined;
  }
}

export function callStatic(className: string, name: string, args: readonly Value[]): Value {
  const [condition] = args;
  if (ASSERTIONS.test(name) && condition?.kind === 'primitive' && condition.value === 0)
    throw new Unknowable(`its call of ${name}(…) fails`);
  return knownStatic(className, name, args) ?? escape(args, `it calls ${shortName(className)}.${name}(…)`);
}

/** A call on any object but the one under construction. */
export function callMethod(target: Value, name: string, args: readonly Value[]): Value {
  const [first] = args;
  const unboxed = /^(boolean|byte|char|short|int|long|float|double)Value$/.exec(name)?.[1];
  if (target.kind === 'primitive' && unboxed) return convert(target, unboxed as PrimitiveName);
  if ('contents' in target && !target.contents.lost && !target.contents.isImmutable) {
    const { items } = target.contents;
    const adds = target.kind === 'list' ? name === 'add' : target.kind === 'builder' && name === 'append';
    if (adds && first && args.length === 1) {
      items.push(storable(first));
      return target.kind === 'list' ? primitive('boolean', 1) : target;
    }
    if (target.kind === 'builder' && name === 'toString') return concatenate(items);
  }
  const schema = target.kind === 'schema-parser' && name === 'parse' ? schemaOf(args) : undefined;
  const result = schema ?? escape([target, ...args], `it calls ${name}(…)`);
  return target.kind === 'unknown' ? target : result;
}
