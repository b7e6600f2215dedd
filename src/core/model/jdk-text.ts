import { fromHex, toHex } from '../io/text.ts';
import { formatTime, type Instant, timeOfDay } from './time-text.ts';
import { asString, misfit, type Value } from './value.ts';

// The `toString` forms of JDK classes that Kryo, Avro and Java serialization each store in their own way.

export function formatUuid(bytes: Uint8Array): string {
  return toHex(bytes).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export function uuidBytes(value: Value): Uint8Array {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(asString(value))) throw misfit(value, 'a UUID');
  return fromHex(asString(value).replaceAll('-', ''));
}

/** Each unit has the sign. */
export function formatDuration({ seconds, nano }: Instant): string {
  const total = seconds * 1_000_000_000n + BigInt(nano);
  const [sign, size] = total < 0n ? ['-', -total] : ['', total];
  const unit = (count: bigint, letter: string): string => (count === 0n ? '' : `${sign}${count}${letter}`);
  const [minutes, rest] = [size / 60_000_000_000n, size % 60_000_000_000n];
  const fraction = `.${String(rest % 1_000_000_000n).padStart(9, '0')}`.replace(/\.?0*$/, '');
  const last = rest === 0n && minutes > 0n ? '' : `${sign}${rest / 1_000_000_000n}${fraction}S`;
  return `PT${unit(minutes / 60n, 'H')}${unit(minutes % 60n, 'M')}${last}`;
}

export function formatOffset(seconds: number): string {
  return seconds === 0 ? 'Z' : `${seconds < 0 ? '-' : '+'}${formatTime(timeOfDay(Math.abs(seconds), 0))}`;
}
