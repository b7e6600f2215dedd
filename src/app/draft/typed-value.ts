import { isNumber, parse, stringify } from 'lossless-json';
import type { Digits, Plan, Value } from '../../core/api/types.ts';

export const VALUE_HINT = 'As the table shows it, such as 12.50, true, "Utrecht" or null. Plain text needs no quotes.';
export const UID_HINT = 'Exactly as the new job passes it to uid(), or its id of 32 hexadecimal digits.';
export const TIME_HINT = 'In ISO 8601, such as 2025-01-31T00:00:00Z, or in epoch milliseconds.';

/** What a person typed for a value of the plan. A number keeps its digits, for the worker to read by the field's type. */
export function typedValue(text: string): Value {
  const number = (digits: string): number | bigint | Digits =>
    String(Number(digits)) === digits && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER
      ? Number(digits)
      : /^-?[1-9]\d*$/.test(digits)
        ? BigInt(digits)
        : { '@number': digits };
  try {
    return parse(text, null, number) as Value;
  } catch (error) {
    if (error instanceof SyntaxError) return text;
    throw error;
  }
}

/** A plan as JSON, with each number as it was typed. */
export function planJson(plan: Plan, indent?: number): string {
  const digitsOf = (value: unknown): unknown => (value as Partial<Digits> | null | undefined)?.['@number'];
  const test = (value: unknown): boolean => typeof digitsOf(value) === 'string' && isNumber(digitsOf(value) as string);
  return stringify(plan, null, indent, [{ test, stringify: (value) => digitsOf(value) as string }])!;
}
