import type { PrimitiveName } from '../../model.ts';
import { binary, convert } from '../arithmetic.ts';
import type { Evaluator } from '../evaluator.ts';
import type { Call } from '../runtime.ts';
import { BOXES, boolean, int, type Primitive, primitive, string, textOf, type Value } from '../values.ts';
import { bitsOf, compared, hashOf, NAME, stringOf } from './equality.ts';
import { parsed } from './text.ts';

/** The slot of a span of time. */
export const MILLIS = 'millis';
/** The slot of an `AtomicInteger` and its kin. */
export const COUNTER = 'counter';

const UNITS: Readonly<Record<string, bigint>> = {
  millis: 1n,
  milliseconds: 1n,
  seconds: 1000n,
  minutes: 60_000n,
  hours: 3_600_000n,
  days: 86_400_000n,
};

export function millisIn(unit: string | undefined): Value | undefined {
  const name = unit?.toLowerCase() ?? '';
  return Object.hasOwn(UNITS, name) ? primitive('long', UNITS[name]!) : undefined;
}

const slotOf = (value: Value | undefined, key: string): Value | undefined =>
  value?.kind === 'object' ? value.slots.get(key) : undefined;

function calculated(operator: string, left: Value | undefined, right: Value | undefined): Value | undefined {
  return left?.kind === 'primitive' && right?.kind === 'primitive' ? binary(operator, left, right) : undefined;
}

/** An amount of a `TimeUnit` or a `ChronoUnit`, or of the unit of that name, in milliseconds. */
export function toMillis(amount: Value | undefined, unit: Value | string | undefined): Value | undefined {
  return calculated('*', amount, millisIn(typeof unit === 'string' ? unit : textOf(slotOf(unit, NAME))));
}

export function spanOf(evaluator: Evaluator, className: string, millis: Value | undefined): Value | undefined {
  return millis && evaluator.heap.make(className, { isOpaque: true }, [[MILLIS, millis]]);
}

export const millisOf = (span: Value | undefined): Value | undefined => slotOf(span, MILLIS);

function durationCall(evaluator: Evaluator, { owner, name, target, args }: Call): Value | undefined {
  const [first, second] = args;
  const [, verb, unit = ''] = /^(of|to|get|plus|minus|multipliedBy|dividedBy|parse|is)(\w*)$/.exec(name) ?? [];
  const own = millisOf(target);
  if (verb === 'to' || verb === 'get') return calculated('/', own, millisIn(unit));
  if (verb === 'is')
    return unit === 'Zero' || unit === 'Negative' ? calculated(unit === 'Zero' ? '==' : '<', own, int(0)) : undefined;
  if (verb === 'dividedBy') {
    // What is left over would be a part of a millisecond.
    const isExact =
      own?.kind === 'primitive' &&
      first?.kind === 'primitive' &&
      first.value &&
      BigInt(own.value) % BigInt(first.value) === 0n;
    return isExact ? spanOf(evaluator, owner, calculated('/', own, first)) : undefined;
  }
  if (verb === 'multipliedBy') return spanOf(evaluator, owner, calculated('*', own, first));
  if (verb === 'parse') {
    const match = /^P(?:(\d{1,9})D)?(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?)?$/.exec(textOf(first) ?? '');
    const units = [UNITS.days!, UNITS.hours!, UNITS.minutes!, UNITS.seconds!];
    const millis = match && units.reduce((sum, each, at) => sum + each * BigInt(match[at + 1] ?? 0), 0n);
    return millis === null ? undefined : spanOf(evaluator, owner, primitive('long', millis));
  }
  const amount = unit && second ? undefined : (millisOf(first) ?? toMillis(first, unit || second));
  if (verb === 'plus' || verb === 'minus')
    return spanOf(evaluator, owner, calculated(verb === 'plus' ? '+' : '-', own, amount));
  return verb === 'of' ? spanOf(evaluator, owner, amount) : undefined;
}

function mathCall(name: string, [left, right]: readonly Value[]): Value | undefined {
  if (left?.kind === 'primitive' && left.type === 'double' && (name === 'ceil' || name === 'floor'))
    return primitive('double', Math[name](Number(left.value)));
  if (left?.kind !== 'primitive' || (left.type !== 'int' && left.type !== 'long')) return undefined;
  if (name === 'abs') return left.value < 0 ? binary('-', int(0), left) : left;
  if (name === 'toIntExact')
    return BigInt(convert(left, 'int').value) === left.value ? convert(left, 'int') : undefined;
  if (right?.kind !== 'primitive') return undefined;
  if (name === 'max' || name === 'min') return left.value > right.value === (name === 'max') ? left : right;
  if (name === 'floorMod' && right.value > 0) {
    const divisor = BigInt(right.value);
    return convert({ value: ((BigInt(left.value) % divisor) + divisor) % divisor }, right.type);
  }
  if (/^(add|subtract|multiply)Exact$/.test(name)) {
    const [a, b] = [BigInt(left.value), BigInt(right.value)];
    const value = name === 'addExact' ? a + b : name === 'subtractExact' ? a - b : a * b;
    const result = convert({ value }, left.type);
    return BigInt(result.value) === value ? result : undefined;
  }
  if (name === 'compare') return int(compared(left, right)!);
  return name === 'sum' ? binary('+', left, right) : undefined;
}

const CHARACTER_TESTS = new Map([
  ['isUpperCase', /[A-Z]/],
  ['isLowerCase', /[a-z]/],
  ['isDigit', /\d/],
  ['isLetter', /[a-z]/i],
  ['isLetterOrDigit', /[a-z\d]/i],
]);

function characterCall(name: string, code: number): Value | undefined {
  if (code < 0 || code > 127) return undefined;
  const char = String.fromCharCode(code);
  if (name === 'toLowerCase' || name === 'toUpperCase') return primitive('char', char[name]().charCodeAt(0));
  const test = CHARACTER_TESTS.get(name);
  return test && boolean(test.test(char));
}

function boxCall(evaluator: Evaluator, type: PrimitiveName, call: Call): Value | undefined {
  const { name, args, parameters } = call;
  const [first] = args;
  if (args.length !== 1 || !first) return mathCall(name, args);
  if (name === 'valueOf' || name === '<init>' || name.startsWith('parse')) {
    const value = parameters[0]!.kind === 'primitive' ? first : parsed(first, type);
    if (!value && /^[a-z_ ]*$/i.test(textOf(first) ?? '0') && (type === 'int' || type === 'long'))
      evaluator.raise('java.lang.NumberFormatException', `${JSON.stringify(textOf(first))} is not a number`);
    return value?.kind === 'primitive' ? { ...value, boxed: true } : value;
  }
  if (name === 'toString') return stringOf(evaluator, first);
  if (name === 'hashCode') return hashOf(evaluator, first);
  if (first.kind !== 'primitive') return undefined;
  if (type === 'char') return characterCall(name, Number(first.value));
  if (name === 'toHexString' && type === 'int') return string((Number(first.value) >>> 0).toString(16));
  if (!/^(floatToIntBits|doubleToLongBits)$/.test(name)) return undefined;
  return primitive(type === 'float' ? 'int' : 'long', bitsOf(first));
}

/** `AtomicInteger` and its kin, which lambdas use as counters. */
function atomicCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  if (target?.kind !== 'object') return undefined;
  const blank = owner.endsWith('Reference') ? undefined : owner.endsWith('Long') ? primitive('long', 0n) : int(0);
  const held = target.slots.get(COUNTER) ?? blank ?? { kind: 'null' };
  if (name === 'get') return held;
  const step = /ncrement/.test(name) ? int(1) : /[aA]dd/.test(name) ? args[0] : undefined;
  const isSet = name === '<init>' || name === 'set';
  const next = isSet ? (args[0] ?? held) : (calculated('+', held, step) ?? evaluator.unknownCall(call));
  evaluator.heap.set(target, COUNTER, next);
  return isSet ? { kind: 'null' } : step && name.startsWith('getAnd') ? held : next;
}

/** Boxes, `Math`, spans of time and counters. */
export function numberCall(evaluator: Evaluator, call: Call): Value | undefined {
  const { owner, name, target, args } = call;
  const box = BOXES.get(owner);
  const unboxed = /^(boolean|byte|char|short|int|long|float|double)Value$/.exec(name)?.[1] as PrimitiveName | undefined;
  if (unboxed && target?.kind === 'primitive') return convert(target satisfies Primitive, unboxed);
  if (unboxed && unboxed === box && target?.kind === 'unknown') return target;
  if (box && (!target || name === '<init>')) return boxCall(evaluator, box, call);
  if (box && name === 'isNaN' && target?.kind === 'primitive') return boolean(Number.isNaN(target.value));
  if (owner === 'java.lang.Math') return mathCall(name, args);
  if (owner === 'java.time.Duration') return durationCall(evaluator, call);
  if (owner === 'java.util.concurrent.TimeUnit' && name.startsWith('to'))
    return calculated('/', toMillis(args[0], target), millisIn(name.slice(2)));
  const isAtomic = /^java\.util\.concurrent\.atomic\.Atomic(Integer|Long|Boolean|Reference)$/.test(owner);
  return isAtomic ? atomicCall(evaluator, call) : undefined;
}
