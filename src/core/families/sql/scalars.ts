import type { ByteReader } from '../../io/reader.ts';
import { type DataType, TYPES } from '../../model/data-type.ts';
import { formatDecimal, parseDecimal } from '../../model/numbers.ts';
import {
  dateOfEpochDay,
  epochDayOf,
  formatDate,
  formatDateTime,
  formatInstant,
  formatTime,
  instantOf,
  instantOfMillis,
  millisOf,
  parseDate,
  parseDateTime,
  parseInstant,
  parseTime,
  secondOfDay,
  timeOfDay,
} from '../../model/time-text.ts';
import { asBytes, asInteger, asString, isRaw, misfit, type Value } from '../../model/value.ts';

// SQL's values between the numbers that Flink holds and the text that people read.

const MILLIS_PER_DAY = 86_400_000;
const NANOS_PER_MILLI = 1_000_000;

export const isCompactDecimal = (precision: number): boolean => precision <= 18;
export const isCompactTimestamp = (precision: number): boolean => precision <= 3;

export function stringBytes(value: Value): Uint8Array {
  if (isRaw(value)) return asBytes(value['@raw']);
  if (/\p{Surrogate}/u.test(asString(value))) throw misfit(value, 'text that UTF-8 can hold');
  return new TextEncoder().encode(asString(value));
}

/** Refuses a number that would have to be rounded. */
export function unscaledOf(value: Value, precision: number, scale: number): bigint {
  const given = parseDecimal(value);
  const [scaled, divisor] = [given.unscaled * 10n ** BigInt(scale), 10n ** BigInt(given.scale)];
  const unscaled = scaled / divisor;
  if (scaled % divisor !== 0n || String(unscaled).replace('-', '').length > precision)
    throw misfit(value, `a DECIMAL(${precision}, ${scale})`);
  return unscaled;
}

export const isDecimalType = (precision: number, scale: number): boolean =>
  scale >= 0 && scale <= precision && precision <= 38;

export const decimalValue = (unscaled: bigint, scale: number): string => formatDecimal({ unscaled, scale });

/** Flink does not round to the declared precision, so a value has all the digits that its layout holds. */
export function timestampType(precision: number, zoned: boolean): DataType {
  return { kind: zoned ? 'instant' : 'date-time', digits: isCompactTimestamp(precision) ? 3 : 9 };
}

/** `zoned` for TIMESTAMP_LTZ. */
export function timestampValue(input: ByteReader, millis: bigint, nanoOfMilli: number, zoned: boolean): string {
  if (nanoOfMilli < 0 || nanoOfMilli >= NANOS_PER_MILLI)
    throw input.error('bad-value', `${nanoOfMilli} nanoseconds are not within a millisecond`);
  const { seconds, nano } = instantOfMillis(millis);
  return (zoned ? formatInstant : formatDateTime)({ seconds, nano: nano + nanoOfMilli });
}

export function timestampParts(value: Value, precision: number, zoned: boolean): [millis: bigint, nanoOfMilli: number] {
  const instant = zoned ? parseInstant(value) : instantOf(...parseDateTime(value));
  const nanoOfMilli = instant.nano % NANOS_PER_MILLI;
  if (isCompactTimestamp(precision) && nanoOfMilli !== 0) throw misfit(value, 'a whole number of milliseconds');
  return [asInteger(millisOf(instant), 64), nanoOfMilli];
}

/** A type that Flink holds as an `int`. */
export interface IntForm {
  readonly type: DataType;
  show(stored: number, input: ByteReader): Value;
  store(value: Value): number;
}

const PLAIN_INT: IntForm = {
  type: TYPES.int,
  show: (stored) => stored,
  store: (value) => Number(asInteger(value, 32)),
};

export const INT_FORMS = new Map<string, IntForm>([
  ['INT', PLAIN_INT],
  ['INTERVAL_YEAR_MONTH', PLAIN_INT],
  [
    'DATE',
    {
      type: TYPES.date,
      show: (day) => formatDate(dateOfEpochDay(day)),
      store: (value) => PLAIN_INT.store(epochDayOf(parseDate(value))),
    },
  ],
  [
    'TIME',
    {
      type: { kind: 'time', digits: 3 },
      show(millis, input) {
        if (millis < 0 || millis >= MILLIS_PER_DAY)
          throw input.error('bad-value', `${millis} milliseconds are not within a day`);
        return formatTime(timeOfDay(Math.floor(millis / 1000), (millis % 1000) * NANOS_PER_MILLI));
      },
      store(value) {
        const time = parseTime(value);
        if (time.nano % NANOS_PER_MILLI !== 0) throw misfit(value, 'a whole number of milliseconds');
        return secondOfDay(time) * 1000 + time.nano / NANOS_PER_MILLI;
      },
    },
  ],
]);
