import { printable } from '../../core/io/text.ts';
import { print } from '../terminal.ts';

export const countText = (count: number): string => count.toLocaleString('en-US');

const mapsAsObjects = (_name: string, value: unknown): unknown =>
  value instanceof Map ? Object.fromEntries(value) : value;

/** Prints the lines, or without them the report as JSON. */
export function printReport(report: object, lines: Iterable<string> | undefined): Promise<void> {
  return print(`${printable(lines ? [...lines].join('\n') : JSON.stringify(report, mapsAsObjects))}\n`);
}
