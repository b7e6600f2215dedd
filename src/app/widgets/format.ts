const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function formatSize(bytes: number): string {
  let unit = 0;
  let size = bytes;
  for (; size >= 999.5 && unit < UNITS.length - 1; unit++) size /= 1000;
  return `${unit > 0 && size < 9.95 ? size.toFixed(1) : Math.round(size)} ${UNITS[unit]}`;
}

const COUNT = new Intl.NumberFormat('en-US');

export function formatCount(count: number | bigint): string {
  return COUNT.format(count);
}

/** `1 state`, `1,200 entries`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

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
