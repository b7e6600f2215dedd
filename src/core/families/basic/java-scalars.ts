import { FormatError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { toHex } from '../../io/text.ts';
import { bytesOf } from '../../io/writer.ts';
import { boxOf, VALUE_PRIMITIVES } from '../../java/primitives.ts';
import { type ClassData, fieldOf, ofKind, type Primitive, type StreamObject } from '../../java/serialization/model.ts';
import { formatDuration, formatOffset, formatUuid } from '../../model/jdk-text.ts';
import { doubleValue, floatValue, formatDecimal } from '../../model/numbers.ts';
import {
  floorDiv,
  formatDate,
  formatInstant,
  formatTime,
  instantOfMillis,
  isValidDate,
  isValidTime,
} from '../../model/time-text.ts';
import type { Value } from '../../model/value.ts';

// Java-serialized JDK objects that people read as one number or one text.

export function primitiveValue(code: string, value: Primitive): Value {
  if (code === 'C') return String.fromCharCode(Number(value));
  if (code === 'F') return floatValue(Number(value));
  return code === 'D' ? doubleValue(Number(value)) : value;
}

export function readerOf(bytes: Uint8Array): ByteReader {
  return new ByteReader(bytes, { file: 'a Java object', offset: 0 });
}

/** Reads all the primitive data that a class wrote. Data of another form gives undefined. */
function fromBlocks({ written }: ClassData, read: (input: ByteReader) => Value | undefined): Value | undefined {
  const input = readerOf(bytesOf((out) => written.forEach((item) => item instanceof Uint8Array && out.copy(item))));
  try {
    const value = read(input);
    return input.remaining === 0 ? value : undefined;
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}

function nanos(input: ByteReader): number {
  const nano = input.i32();
  if (nano < 0 || nano >= 1e9) throw input.error('bad-value', `${nano} nanoseconds are not within a second`);
  return nano;
}

function date(input: ByteReader): string {
  const found = { year: input.i32(), month: input.u8(), day: input.u8() };
  if (!isValidDate(found)) throw input.error('bad-value', 'this is not a date');
  return formatDate(found);
}

// The last part that is not zero is stored inverted, and ends the time.
function time(input: ByteReader): string {
  const parts: number[] = [];
  while (parts.length < 3 && (parts.at(-1) ?? 0) >= 0) parts.push(input.i8());
  const [hour = 0, minute = 0, second = 0] = parts.map((part) => (part < 0 ? ~part : part));
  const found = { hour, minute, second, nano: parts.at(-1)! < 0 ? 0 : input.i32() };
  if (!isValidTime(found)) throw input.error('bad-value', 'this is not a time of day');
  return formatTime(found);
}

const OFFSET_IN_SECONDS = 127;
const QUARTER_HOUR = 900;

function offset(input: ByteReader): string {
  const quarters = input.i8();
  return formatOffset(quarters === OFFSET_IN_SECONDS ? input.i32() : quarters * QUARTER_HOUR);
}

const REGION_TAG = 7;
const dateTime = (input: ByteReader): string => `${date(input)}T${time(input)}`;

/** By the byte that `java.time.Ser` starts with. */
const TIME_FORMS: Readonly<Record<number, (input: ByteReader) => string>> = {
  1: (input) => formatDuration({ seconds: input.i64(), nano: nanos(input) }),
  2: (input) => formatInstant({ seconds: input.i64(), nano: nanos(input) }),
  3: date,
  4: time,
  5: dateTime,
  6(input) {
    const local = dateTime(input) + offset(input);
    if (input.u8() === REGION_TAG) return `${local}[${input.utf()}]`;
    offset(input);
    return local;
  },
  [REGION_TAG]: (input) => input.utf(),
  8: offset,
  9: (input) => time(input) + offset(input),
  10: (input) => dateTime(input) + offset(input),
};

function bigInteger(object: StreamObject | undefined): bigint | undefined {
  const magnitude = object && ofKind(fieldOf(object, 'magnitude'), 'array')?.items;
  const sign = object && fieldOf(object, 'signum');
  if (!(magnitude instanceof Uint8Array) || (sign !== 0 && sign !== 1 && sign !== -1)) return undefined;
  return BigInt(sign) * BigInt(`0x0${toHex(magnitude)}`);
}

type Form = (object: StreamObject) => Value | undefined;

const box: Form = ({ data }) => {
  const own = data.at(-1);
  const value = own?.fields[0];
  if (value === undefined || typeof value === 'object') return undefined;
  return primitiveValue(own!.descriptor.fields[0]!.code, value);
};

const millis: Form = ({ data }) => fromBlocks(data[0]!, (input) => formatInstant(instantOfMillis(input.i64())));

const FORMS = new Map<string, Form>([
  ...VALUE_PRIMITIVES.map((name) => [boxOf(name), box] as const),
  ['java.util.concurrent.atomic.AtomicInteger', box],
  ['java.util.concurrent.atomic.AtomicLong', box],
  ['java.util.Date', millis],
  ['java.sql.Date', millis],
  ['java.sql.Time', millis],
  [
    'java.sql.Timestamp',
    (object) => {
      const nano = fieldOf(object, 'nanos');
      if (typeof nano !== 'number' || nano < 0 || nano >= 1e9) return undefined;
      return fromBlocks(object.data[0]!, (input) => formatInstant({ seconds: floorDiv(input.i64(), 1000n), nano }));
    },
  ],
  ['java.time.Ser', ({ data }) => fromBlocks(data[0]!, (input) => TIME_FORMS[input.u8()]?.(input))],
  ['java.math.BigInteger', (object) => bigInteger(object)?.toString()],
  [
    'java.math.BigDecimal',
    (object) => {
      const [unscaled, scale] = [bigInteger(ofKind(fieldOf(object, 'intVal'), 'object')), fieldOf(object, 'scale')];
      if (unscaled === undefined || !Number.isInteger(scale)) return undefined;
      return formatDecimal({ unscaled, scale: scale as number });
    },
  ],
  [
    'java.util.UUID',
    (object) => {
      const halves = [fieldOf(object, 'mostSigBits'), fieldOf(object, 'leastSigBits')];
      if (!halves.every((half) => typeof half === 'bigint')) return undefined;
      return formatUuid(bytesOf((out) => halves.forEach((half) => out.i64(half))));
    },
  ],
]);

/** Undefined for any other object, and for one that is not in the JDK's form. */
export function scalarValue(object: StreamObject): Value | undefined {
  return FORMS.get(object.descriptor.name)?.(object);
}
