import { misfit, type Value } from './value.ts';

// java.time's `toString` forms. Its years reach a billion, and `Instant.MAX` is a common marker, so `Date` cannot serve
// directly; the calendar repeats every 400 years, which brings any year within its range.
const CYCLE_YEARS = 400;
const CYCLE_DAYS = 146_097;
const MILLIS_PER_DAY = 86_400_000;
const SECONDS_PER_DAY = 86_400n;

export interface CalendarDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export interface ClockTime {
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly nano: number;
}

export interface Instant {
  readonly seconds: bigint;
  readonly nano: number;
}

const pad = (value: number, width = 2): string => String(value).padStart(width, '0');

export function floorDiv(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}

export function dateOfEpochDay(epochDay: number): CalendarDate {
  const cycles = Math.floor(epochDay / CYCLE_DAYS);
  const date = new Date((epochDay - cycles * CYCLE_DAYS) * MILLIS_PER_DAY);
  return { year: date.getUTCFullYear() + cycles * CYCLE_YEARS, month: date.getUTCMonth() + 1, day: date.getUTCDate() };
}

export function epochDayOf({ year, month, day }: CalendarDate): number {
  const cycles = Math.floor((year - 2000) / CYCLE_YEARS);
  return Date.UTC(year - cycles * CYCLE_YEARS, month - 1, day) / MILLIS_PER_DAY + cycles * CYCLE_DAYS;
}

export function timeOfDay(second: number, nano: number): ClockTime {
  return { hour: Math.floor(second / 3600), minute: Math.floor(second / 60) % 60, second: second % 60, nano };
}

export function secondOfDay({ hour, minute, second }: ClockTime): number {
  return hour * 3600 + minute * 60 + second;
}

export function isValidDate(date: CalendarDate): boolean {
  const { month, day } = dateOfEpochDay(epochDayOf(date));
  return month === date.month && day === date.day;
}

export function isValidTime({ hour, minute, second, nano }: ClockTime): boolean {
  return Math.min(hour, minute, second, nano) >= 0 && hour < 24 && minute < 60 && second < 60 && nano < 1e9;
}

export function formatDate({ year, month, day }: CalendarDate): string {
  return `${year < 0 ? '-' : year > 9999 ? '+' : ''}${pad(Math.abs(year), 4)}-${pad(month)}-${pad(day)}`;
}

export function formatTime({ hour, minute, second, nano }: ClockTime, alwaysSeconds = false): string {
  const minutes = `${pad(hour)}:${pad(minute)}`;
  if (nano === 0) return second === 0 && !alwaysSeconds ? minutes : `${minutes}:${pad(second)}`;
  return `${minutes}:${pad(second)}.${pad(nano, 9).slice(0, nano % 1e6 === 0 ? 3 : nano % 1e3 === 0 ? 6 : 9)}`;
}

/** As `LocalDateTime.toString`, for the time in UTC. */
export function formatDateTime({ seconds, nano }: Instant, alwaysSeconds = false): string {
  const day = floorDiv(seconds, SECONDS_PER_DAY);
  const time = timeOfDay(Number(seconds - day * SECONDS_PER_DAY), nano);
  return `${formatDate(dateOfEpochDay(Number(day)))}T${formatTime(time, alwaysSeconds)}`;
}

export function formatInstant(instant: Instant): string {
  return `${formatDateTime(instant, true)}Z`;
}

export function instantOfMillis(millis: bigint): Instant {
  const seconds = floorDiv(millis, 1000n);
  return { seconds, nano: Number(millis - seconds * 1000n) * 1e6 };
}

/** Rounds down, as `Instant.toEpochMilli` does. */
export function millisOf({ seconds, nano }: Instant): bigint {
  return seconds * 1000n + BigInt(Math.floor(nano / 1e6));
}

function match(value: Value | undefined, pattern: RegExp): (string | undefined)[] {
  return (typeof value === 'string' && pattern.exec(value)?.slice(1)) || [];
}

export function parseDate(value: Value | undefined): CalendarDate {
  const [year, month, day] = match(value, /^([+-]?\d{4,10})-(\d\d)-(\d\d)$/);
  const date = { year: Number(year), month: Number(month), day: Number(day) };
  if (!isValidDate(date)) throw misfit(value, 'a date such as "2024-01-31"');
  return date;
}

export function parseTime(value: Value | undefined): ClockTime {
  const [hour, minute, second = '0', fraction = ''] = match(value, /^(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?$/);
  const time = {
    hour: Number(hour),
    minute: Number(minute),
    second: Number(second),
    nano: Number(fraction.padEnd(9, '0')),
  };
  if (!isValidTime(time)) throw misfit(value, 'a time such as "21:30:00"');
  return time;
}

export function parseDateTime(value: Value | undefined): readonly [CalendarDate, ClockTime] {
  const [date, time] = match(value, /^(.+)T([\d:.]+)$/);
  if (date === undefined) throw misfit(value, 'a date and time such as "2024-01-31T21:30:00"');
  return [parseDate(date), parseTime(time)];
}

export function instantOf(date: CalendarDate, time: ClockTime): Instant {
  return { seconds: BigInt(epochDayOf(date)) * SECONDS_PER_DAY + BigInt(secondOfDay(time)), nano: time.nano };
}

export function parseInstant(value: Value | undefined): Instant {
  const [local] = match(value, /^(.+T[\d:.]+)Z$/);
  if (local === undefined) throw misfit(value, 'an instant in UTC such as "2024-01-31T21:30:00Z"');
  return instantOf(...parseDateTime(local));
}
