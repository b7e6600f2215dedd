import { fromBase64, toBase64 } from '../../io/text.ts';
import { type DataType, type TimeType, TYPES } from '../../model/data-type.ts';
import { formatUuid, uuidBytes } from '../../model/jdk-text.ts';
import { formatDecimal, parseDecimal } from '../../model/numbers.ts';
import {
  dateOfEpochDay,
  epochDayOf,
  floorDiv,
  formatDate,
  formatDateTime,
  formatInstant,
  formatTime,
  type Instant,
  instantOf,
  parseDate,
  parseDateTime,
  parseInstant,
  parseTime,
  secondOfDay,
  timeOfDay,
} from '../../model/time-text.ts';
import { asInteger, asObject, misfit, rawValue, type Value } from '../../model/value.ts';
import { fromTwosComplement, toTwosComplement } from '../basic/big-numbers.ts';
import { type AvroType, wholeNumber } from './schema.ts';

/** How a stored number or bytes are shown. Both directions take and give values in the form that `dump` prints. */
export interface Logical {
  /** Two types with the same meaning read the same stored value alike. */
  readonly meaning: string;
  readonly type: DataType;
  show(stored: Value): Value;
  store(shown: Value): Value;
}

const NANOS_PER_UNIT = new Map([
  ['millis', 1_000_000n],
  ['micros', 1000n],
  ['nanos', 1n],
]);
const NANOS_PER_SECOND = 1_000_000_000n;
const SECONDS_PER_DAY = 86_400n;
const MAX_SHOWN_SCALE = 1000n;
const DURATION_PARTS = ['months', 'days', 'milliseconds'];

/** A number is always taken as it is stored, since one that is out of range is shown that way. */
function ofNumber(
  meaning: string,
  type: TimeType | typeof TYPES.char,
  show: (stored: bigint) => Value | undefined,
  store: (text: string) => Value,
): Logical {
  return {
    meaning,
    type: { ...type, takesCount: true },
    show: (stored) => show(BigInt(stored as number | bigint)) ?? stored,
    store: (shown) => (typeof shown === 'string' ? store(shown) : shown),
  };
}

function ofBytes(
  meaning: string,
  type: DataType,
  show: (bytes: Uint8Array) => Value,
  store: (shown: Value) => Uint8Array,
): Logical {
  return {
    meaning,
    type,
    show: (stored) => show(fromBase64(stored as string)),
    store: (shown) => toBase64(store(shown)),
  };
}

function temporal(name: string, kind: 'int' | 'long'): Logical | undefined {
  const [, family, unit = ''] = /^(time|timestamp|local-timestamp)-(\w+)$/.exec(name) ?? [];
  const nanosPerUnit = NANOS_PER_UNIT.get(unit);
  if (!nanosPerUnit || (kind === 'int') !== (name === 'time-millis') || name === 'time-nanos') return undefined;
  const digits = 10 - String(nanosPerUnit).length;
  const split = (units: bigint): Instant => {
    const seconds = floorDiv(units * nanosPerUnit, NANOS_PER_SECOND);
    return { seconds, nano: Number(units * nanosPerUnit - seconds * NANOS_PER_SECOND) };
  };
  const join = (text: string, { seconds, nano }: Instant): bigint => {
    if (BigInt(nano) % nanosPerUnit !== 0n) throw misfit(text, `a whole number of ${unit}`);
    return (seconds * NANOS_PER_SECOND + BigInt(nano)) / nanosPerUnit;
  };
  if (family === 'timestamp') {
    return ofNumber(
      name,
      { kind: 'instant', digits },
      (units) => formatInstant(split(units)),
      (text) => join(text, parseInstant(text)),
    );
  }
  if (family === 'local-timestamp') {
    return ofNumber(
      name,
      { kind: 'date-time', digits },
      (units) => formatDateTime(split(units)),
      (text) => join(text, instantOf(...parseDateTime(text))),
    );
  }
  return ofNumber(
    name,
    { kind: 'time', digits },
    (units) => {
      const { seconds, nano } = split(units);
      return seconds < 0n || seconds >= SECONDS_PER_DAY ? undefined : formatTime(timeOfDay(Number(seconds), nano));
    },
    (text) => {
      const time = parseTime(text);
      return join(text, { seconds: BigInt(secondOfDay(time)), nano: time.nano });
    },
  );
}

function decimal(type: AvroType): Logical | undefined {
  const precision = wholeNumber(type.props.precision) ?? 0n;
  const declaredScale = wholeNumber(type.props.scale) ?? 0n;
  if (precision <= 0n || declaredScale < 0n || declaredScale > precision || declaredScale > MAX_SHOWN_SCALE)
    return undefined;
  const scale = Number(declaredScale);
  const show = (bytes: Uint8Array): Value =>
    bytes.length === 0
      ? rawValue(bytes, 'This Avro decimal has no bytes.')
      : formatDecimal({ unscaled: fromTwosComplement(bytes), scale });
  return ofBytes(
    `decimal with the scale ${scale}`,
    { kind: 'decimal', precision: Number(precision), scale },
    show,
    (shown) => {
      const given = parseDecimal(shown);
      const [scaled, divisor] = [given.unscaled * 10n ** declaredScale, 10n ** BigInt(given.scale)];
      const bytes = toTwosComplement(scaled / divisor);
      const size = type.kind === 'fixed' ? type.size : bytes.length;
      if (
        scaled % divisor !== 0n ||
        String(scaled / divisor).replace('-', '').length > precision ||
        bytes.length > size
      ) {
        throw misfit(shown, `a decimal of at most ${precision} digits, ${scale} of them after the point`);
      }
      const padded = new Uint8Array(size).fill(scaled < 0n ? 0xff : 0);
      padded.set(bytes, size - bytes.length);
      return padded;
    },
  );
}

const DATE = ofNumber(
  'date',
  TYPES.date,
  (day) => formatDate(dateOfEpochDay(Number(day))),
  (text) => epochDayOf(parseDate(text)),
);

const FIXED_UUID = ofBytes('uuid', TYPES.uuid, formatUuid, uuidBytes);

const DURATION = ofBytes(
  'duration',
  {
    kind: 'record',
    form: 'object',
    fields: DURATION_PARTS.map((name) => ({ name, type: { kind: 'integer', bits: 32, isUnsigned: true } })),
  },
  (bytes) => {
    const view = new DataView(bytes.buffer);
    return Object.fromEntries(DURATION_PARTS.map((part, index) => [part, view.getUint32(4 * index, true)]));
  },
  (shown) => {
    const view = new DataView(new ArrayBuffer(12));
    DURATION_PARTS.forEach((part, index) => {
      const count = asInteger(asObject(shown)[part], 33);
      if (count < 0n) throw misfit(count, `a count of ${part}`);
      view.setUint32(4 * index, Number(count), true);
    });
    return new Uint8Array(view.buffer);
  },
);

/** Reflection stores a Java `char` as an int. */
const CHARACTER = ofNumber(
  'char',
  TYPES.char,
  (unit) => (unit >= 0n && unit <= 0xffffn ? String.fromCharCode(Number(unit)) : undefined),
  (text) => (text.length === 1 ? text.charCodeAt(0) : text),
);

/** Nothing for a logical type that is unknown or ill-formed, which Avro too reads as the type beneath. */
export function logicalOf(type: AvroType): Logical | undefined {
  const name = type.props.logicalType;
  if (type.kind === 'int' && type.props['java-class'] === 'java.lang.Character') return CHARACTER;
  if (typeof name !== 'string') return undefined;
  if (name === 'date') return type.kind === 'int' ? DATE : undefined;
  if (type.kind === 'int' || type.kind === 'long') return temporal(name, type.kind);
  if (name === 'decimal') return type.kind === 'bytes' || type.kind === 'fixed' ? decimal(type) : undefined;
  if (type.kind !== 'fixed') return undefined;
  return name === 'uuid' && type.size === 16
    ? FIXED_UUID
    : name === 'duration' && type.size === 12
      ? DURATION
      : undefined;
}
