import { isInteger, parse } from 'lossless-json';
import type { Value } from '../../core/serializers/value.ts';

export const VALUE_HINT = 'As JSON, such as 42, true, null or "42". Anything else is taken as text.';
export const UID_HINT = 'Exactly as the new job passes it to uid(), or its id of 32 hexadecimal digits.';
export const TIME_HINT = 'In ISO 8601, such as 2025-01-31T00:00:00Z, or in epoch milliseconds.';

/** What a person typed for a value of the plan. Whole numbers stay exact. */
export function typedValue(text: string): Value {
  const number = (digits: string): number | bigint | string =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits))
      ? BigInt(digits)
      : Number.isFinite(Number(digits))
        ? Number(digits)
        : digits;
  try {
    return parse(text, null, number) as Value;
  } catch (error) {
    if (error instanceof SyntaxError) return text;
    throw error;
  }
}
