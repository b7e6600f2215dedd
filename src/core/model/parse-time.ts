import { ValueError } from '../io/errors.ts';
import type { TimeType } from './data-type.ts';
import { formatDuration } from './jdk-text.ts';
import { compareDecimals, rescaled } from './literal.ts';
import { type Decimal, formatDecimal } from './numbers.ts';
import {
  dateOfEpochDay,
  epochDayOf,
  floorDiv,
  formatDate,
  formatDateTime,
  formatInstant,
  formatTime,
  instantOfMillis,
  isValidDate,
  isValidTime,
  secondOfDay,
  timeOfDay,
} from './time-text.ts';
import { misfit, type Value } from './value.ts';

// Times in ISO 8601 as people type them, which is more freely than `dump` prints them.

type Kind = TimeType['kind'];

const SECOND = 1_000_000_000n;
const DAY = 86_400n * SECOND;
export const NANOS_PER_MILLI = 1_000_000n;

const DATE = String.raw`(?<year>[+-]?\d{4,10})-(?<month>\d\d)-(?<day>\d\d)`;
const CLOCK = String.raw`(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.(?<fraction>\d{1,9}))?)?`;
const OFFSET = String.raw`(?<offset>Z|(?<sign>[+-])(?<hours>0\d|1[0-8])(?::?(?<minutes>[0-5]\d)(?::(?<seconds>[0-5]\d))?)?)`;
const MOMENT = new RegExp(String.raw`^${DATE}(?:[T ]${CLOCK})?${OFFSET}?(?<region>\[.+])?$`, 'i');
const TIME_OF_DAY = new RegExp(`^${CLOCK}${OFFSET}?$`, 'i');
const DURATION = /^P(?=.*\d)(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?\d+)(?:\.(\d{1,9}))?S)?)?$/i;

const EXPECTED: Readonly<Record<Kind, string>> = {
  instant: 'a time such as 2024-01-31T21:30:00Z or 2024-01-31T22:30:00+01:00',
  'zoned-date-time': 'a time with an offset, such as 2024-01-31T22:30:00+01:00',
  'date-time': 'a date and time without an offset, such as 2024-01-31T21:30:00',
  date: 'a date such as 2024-01-31',
  time: 'a time of day such as 21:30:00',
  'offset-time': 'a time of day with an offset, such as 21:30:00+01:00',
  duration: 'a duration such as PT1H30M',
};

function durationNanos(text: string): bigint | undefined {
  const [found, days = '0', hours = '0', minutes = '0', seconds = '0', fraction = ''] = DURATION.exec(text) ?? [];
  if (!found) return undefined;
  const whole = (BigInt(days) * 24n + BigInt(hours)) * 60n + BigInt(minutes);
  return whole * 60n * SECOND + BigInt(seconds + fraction.padEnd(9, '0'));
}

/** Nanoseconds from the epoch, or from midnight. A time that names no offset is in UTC, as the table's are. */
export function nanosOf(text: string, kind: Kind): bigint | undefined {
  if (kind === 'duration') return durationNanos(text);
  const parts = (kind === 'time' || kind === 'offset-time' ? TIME_OF_DAY : MOMENT).exec(text)?.groups;
  if (!parts || (parts.region && !parts.offset)) return undefined;
  if (parts.sign && (kind === 'date' || kind === 'time' || kind === 'date-time')) return undefined;
  const part = (name: string): number => Number(parts[name] ?? 0);
  const date = parts.year ? { year: part('year'), month: part('month'), day: part('day') } : undefined;
  const nano = Number((parts.fraction ?? '').padEnd(9, '0'));
  const time = { hour: part('hour'), minute: part('minute'), second: part('second'), nano };
  if (!isValidTime(time) || (date && !isValidDate(date))) return undefined;
  const offset = (parts.sign === '-' ? -1 : 1) * (part('hours') * 3600 + part('minutes') * 60 + part('seconds'));
  return BigInt(date ? epochDayOf(date) : 0) * DAY + BigInt(secondOfDay(time) - offset) * SECOND + BigInt(nano);
}

export function asNanos(literal: Value, kind: Kind): bigint {
  const nanos = typeof literal === 'string' ? nanosOf(literal.trim(), kind) : undefined;
  if (nanos === undefined) throw misfit(literal, EXPECTED[kind]);
  return nanos;
}

/** The time as `dump` prints it. One that is finer than the type keeps is refused. */
export function parseTimeValue(literal: Value, { kind, digits }: TimeType): string {
  const nanos = asNanos(literal, kind);
  if (kind === 'date' && nanos % DAY !== 0n) throw misfit(literal, EXPECTED.date);
  if (nanos % 10n ** BigInt(9 - digits) !== 0n)
    throw misfit(literal, `a whole number of ${digits === 3 ? 'milli' : digits === 6 ? 'micro' : ''}seconds`);
  const seconds = floorDiv(nanos, SECOND);
  const instant = { seconds, nano: Number(nanos - seconds * SECOND) };
  switch (kind) {
    case 'instant':
      return formatInstant(instant);
    case 'date-time':
      return formatDateTime(instant);
    case 'date':
      return formatDate(dateOfEpochDay(Number(nanos / DAY)));
    case 'time':
      return formatTime(timeOfDay(Number(seconds), instant.nano));
    case 'duration':
      return formatDuration(instant);
    default:
      // Its offset is a part of the value.
      return (literal as string).trim();
  }
}

/** Today's times in other units, and the digits that each lacks. As milliseconds they are before 1974 or after 5000. */
const OTHER_UNITS = [
  { unit: 'seconds', from: 10n ** 8n, to: 10n ** 11n, lacks: 3 },
  { unit: 'microseconds', from: 10n ** 14n, to: 10n ** 17n, lacks: -3 },
  // Long.MAX_VALUE stays free, for "never".
  { unit: 'nanoseconds', from: 10n ** 17n, to: 5n * 10n ** 18n, lacks: -6 },
];

/** For a time that is read from the clock, in epoch milliseconds. */
export function refuseOtherUnits(time: Decimal): void {
  const reaches = (unscaled: bigint): boolean => compareDecimals(time, { unscaled, scale: 0 }) >= 0;
  const other = OTHER_UNITS.find(({ from, to }) => reaches(from) && !reaches(to));
  if (!other) return;
  const meant = rescaled(time, other.lacks);
  throw new ValueError(
    `${formatDecimal(time)} looks like ${other.unit}, but Flink counts epoch milliseconds. Write ${meant}, or "${formatInstant(instantOfMillis(meant))}"`,
  );
}
