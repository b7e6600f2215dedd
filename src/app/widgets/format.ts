import { plural } from '../../core/api/amounts.ts';

/** A count of what an export changes, whose unit is in the plural: `1 entry`, `2,000 values`. */
export function counted(count: number, unit: string): string {
  return plural(count, unit.replace(/ies$/, 'y').replace(/s$/, ''), unit);
}

export const formatHex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

export function formatShare(part: number, whole: number): string {
  return `${Math.round((100 * part) / (whole || 1))}%`;
}

export function sumBy<Item>(items: readonly Item[], amountOf: (item: Item) => number): number {
  return items.reduce((sum, item) => sum + amountOf(item), 0);
}
