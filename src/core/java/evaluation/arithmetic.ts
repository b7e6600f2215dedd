import type { JavaType, PrimitiveName } from '../model.ts';
import { escape, type Primitive, primitive, string, Unknowable, unboxedName, type Value } from './values.ts';

const BITS: Partial<Record<PrimitiveName, number>> = { byte: 8, short: 16, char: 16, int: 32, long: 64 };

/** Rounds once: going through a double would round twice. */
function longToFloat(value: bigint): number {
  const size = value < 0n ? -value : value;
  const sticky = size >> 53n === 0n ? size : ((size >> 11n) | (size & 0x7ffn ? 1n : 0n)) << 11n;
  return Math.fround(Number(value < 0n ? -sticky : sticky));
}

function saturate(value: number, bits: number): bigint {
  const limit = 1n << BigInt(bits - 1);
  if (Number.isNaN(value)) return 0n;
  return value >= limit ? limit - 1n : value <= -limit ? -limit : BigInt(Math.trunc(value));
}

/** Java's cast between primitive types. */
export function convert({ value }: Pick<Primitive, 'value'>, to: PrimitiveName): Primitive {
  const bits = BITS[to];
  if (to === 'float') return primitive(to, typeof value === 'bigint' ? longToFloat(value) : Math.fround(value));
  if (bits === undefined) return primitive(to, Number(value));
  const whole = typeof value === 'bigint' ? value : saturate(value, Math.max(32, bits));
  const wrapped = to === 'char' ? BigInt.asUintN(bits, whole) : BigInt.asIntN(bits, whole);
  return primitive(to, to === 'long' ? wrapped : Number(wrapped));
}

/** The value as a variable of that type holds it. */
export function coerce(value: Value, type: JavaType): Value {
  if (value.kind === 'null' && type.kind === 'primitive') throw new Unknowable('null is unboxed, which throws');
  if (value.kind !== 'primitive') return value;
  return { ...convert(value, unboxedName(type) ?? value.type), boxed: type.kind !== 'primitive' };
}

function promoted(...operands: Primitive[]): PrimitiveName {
  const wide = (['double', 'float', 'long', 'boolean'] as const).find((name) =>
    operands.some(({ type }) => type === name),
  );
  return wide ?? 'int';
}

function notComputed(operator: string, operands: readonly Value[]): Value {
  const result = escape(operands, `the result of ${operator} is not known`);
  return operands.find(({ kind }) => kind === 'unknown') ?? result;
}

export function unary(operator: string, operand: Value): Value {
  if (operand.kind !== 'primitive') return notComputed(operator, [operand]);
  if (operator === '!') return primitive('boolean', operand.value ? 0 : 1);
  const { type, value } = convert(operand, promoted(operand));
  if (operator === '+') return primitive(type, value);
  if (operator === '~') return binary('^', operand, primitive('int', -1));
  return convert({ value: type in BITS ? -BigInt(value) : -value }, type);
}

type Operation<T, R = T> = (a: T, b: T) => R;

const COMPARISONS: Record<string, Operation<number | bigint, boolean>> = {
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
  '<': (a, b) => a < b,
  '>=': (a, b) => a >= b,
  '>': (a, b) => a > b,
  '<=': (a, b) => a <= b,
};

const WHOLE: Record<string, Operation<bigint>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  '^': (a, b) => a ^ b,
};

const FLOATING: Record<string, Operation<number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
};

function shift(operator: string, left: Primitive, right: Primitive): Value {
  const type = left.type === 'long' ? 'long' : 'int';
  const bits = BITS[type]!;
  const distance = BigInt(convert(right, 'int').value) & BigInt(bits - 1);
  const whole = BigInt(convert(left, type).value);
  if (operator === '<<') return convert({ value: whole << distance }, type);
  return convert({ value: (operator === '>>>' ? BigInt.asUintN(bits, whole) : whole) >> distance }, type);
}

export function binary(operator: string, left: Value, right: Value): Value {
  const kinds = [left.kind, right.kind];
  const isEquality = operator === '==' || operator === '!=';
  if (operator === '+' && kinds.includes('string')) return concatenate([left, right]);
  if (isEquality && kinds.includes('null') && !kinds.includes('unknown'))
    return primitive('boolean', Number((left.kind === right.kind) === (operator === '==')));
  if (left.kind !== 'primitive' || right.kind !== 'primitive' || (isEquality && left.boxed && right.boxed))
    return notComputed(operator, [left, right]);
  if (['<<', '>>', '>>>'].includes(operator)) return shift(operator, left, right);
  const type = promoted(left, right);
  const a = convert(left, type).value;
  const b = convert(right, type).value;
  const compare = COMPARISONS[operator];
  if (compare) return primitive('boolean', Number(compare(a, b)));
  const isWhole = type !== 'float' && type !== 'double';
  if (isWhole && !b && '/%'.includes(operator)) throw new Unknowable('it divides by zero');
  const value = isWhole ? WHOLE[operator]?.(BigInt(a), BigInt(b)) : FLOATING[operator]?.(Number(a), Number(b));
  return value === undefined ? notComputed(operator, [left, right]) : convert({ value }, type);
}

/** `String.valueOf`, for the values that all JDKs print alike. */
export function printed(value: Value): string | undefined {
  if (value.kind === 'string') return value.text;
  if (value.kind !== 'primitive') return value.kind === 'null' ? 'null' : undefined;
  const number = Number(value.value);
  if (value.type === 'boolean') return String(number !== 0);
  if (value.type === 'char') return String.fromCharCode(number);
  if (value.type in BITS) return String(value.value);
  const digits = Number(number.toPrecision(value.type === 'float' ? 6 : 15));
  const isPlain = Object.is(number, 0) || (Math.abs(number) >= 1e-3 && Math.abs(number) < 1e7);
  if (!isPlain || convert({ value: digits }, value.type).value !== number) return undefined;
  return Number.isInteger(digits) ? `${digits}.0` : String(digits);
}

const MAX_TEXT = 1 << 24;

export function concatenate(parts: readonly Value[]): Value {
  const texts = parts.map(printed);
  const length = texts.reduce((sum, text) => sum + (text?.length ?? Number.POSITIVE_INFINITY), 0);
  return length > MAX_TEXT ? notComputed('+', parts) : string(texts.join(''));
}

export function isTrue(condition: Value): boolean {
  if (condition.kind === 'primitive') return Boolean(condition.value);
  throw new Unknowable(
    `it branches on what is not known${condition.kind === 'unknown' ? `: ${condition.reason}` : ''}`,
  );
}
