import { plural } from '../../core/api/amounts.ts';
import type { Unit } from '../../core/api/types.ts';

const ONE: Readonly<Record<Unit, string>> = { entries: 'entry', elements: 'element', values: 'value' };

/** A count of what an export changes: `1 entry`, `2,000 values`. */
export const counted = (count: number, unit: Unit): string => plural(count, ONE[unit], unit);

export const formatHex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

export function formatShare(part: number, whole: number): string {
  return `${Math.round((100 * part) / (whole || 1))}%`;
}

export function sumBy<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}
