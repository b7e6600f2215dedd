// How the terminal and the page word amounts and places. The page's own thread loads this file, so it stays small.

export { placeText } from '../model/place.ts';

const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

/** Three digits at most: `512 B`, `1.25 MB`. */
export function formatSize(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${UNITS[power]}`;
}

let counts: Intl.NumberFormat | undefined;

export const formatCount = (count: number | bigint): string =>
  (counts ??= new Intl.NumberFormat('en-US')).format(count);

/** `1 state`, `1,200 entries`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}
