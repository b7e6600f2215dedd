import { Undecodable } from './undecodable.ts';
import { misfit, type Value } from './value.ts';

// Plain digits are the only form that values have, and a scale can ask for two billion of them.
export const MAX_SCALE = 100_000;

export interface Decimal {
  readonly unscaled: bigint;
  readonly scale: number;
}

/** `BigDecimal.toPlainString`. */
export function formatDecimal({ unscaled, scale }: Decimal): string {
  if (Math.abs(scale) > MAX_SCALE) throw new Undecodable(`A decimal with the scale ${scale} is too long to show.`);
  if (scale <= 0) return unscaled === 0n ? '0' : `${unscaled}${'0'.repeat(-scale)}`;
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** A number with a fraction is refused, because JSON does not keep its scale. */
export function parseDecimal(value: Value): Decimal {
  const exact = typeof value === 'string' || typeof value === 'bigint' || Number.isSafeInteger(value);
  const match = exact ? /^([+-]?\d+)(?:\.(\d+))?$/.exec(String(value as string | bigint | number)) : null;
  if (!match) throw misfit(value, 'a string of plain digits, such as "12.50"');
  const [, whole, fraction = ''] = match;
  return { unscaled: BigInt(`${whole}${fraction}`), scale: fraction.length };
}

export function parseBigInteger(value: Value): bigint {
  const { unscaled, scale } = parseDecimal(value);
  if (scale !== 0) throw misfit(value, 'a whole number');
  return unscaled;
}

const SMALLEST_NORMAL_FLOAT = 2 ** -126;

export function doubleValue(double: number): number | string {
  return Number.isFinite(double) ? double : String(double);
}

/** The shortest decimal that reads back as the same float: 0.1, not 0.10000000149011612. */
export function floatValue(float: number): number | string {
  if (!Number.isFinite(float) || float === 0) return doubleValue(float);
  // Six digits of a normal float always survive, so rounding to six finds any shorter form too.
  for (let digits = Math.abs(float) < SMALLEST_NORMAL_FLOAT ? 1 : 6; ; digits++) {
    const rounded = Number(float.toPrecision(digits));
    if (Math.fround(rounded) === float) return rounded;
  }
}
