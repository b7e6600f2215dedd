import { print, printable } from '../terminal.ts';

export const countText = (count: number): string => count.toLocaleString('en-US');

const mapsAsObjects = (_name: string, value: unknown): unknown =>
  value instanceof Map ? Object.fromEntries(value) : value;

const UNESCAPED_BY_JSON = /[\x7f-\x9f\p{Bidi_Control}]/u;

/** Equal JSON, without the control characters that `JSON.stringify` lets through. */
export const printableJson = (json: string): string => (UNESCAPED_BY_JSON.test(json) ? printable(json) : json);

/** Prints the lines, or without them the report as JSON. */
export function printReport(report: object, lines: Iterable<string> | undefined): Promise<void> {
  return print(`${printable(lines ? [...lines].join('\n') : JSON.stringify(report, mapsAsObjects))}\n`);
}
