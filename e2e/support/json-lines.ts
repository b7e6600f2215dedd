import { isInteger, parse } from 'lossless-json';

function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (typeof value !== 'object' || value === null)
    return typeof value === 'string' ? JSON.stringify(value) : String(value);
  const members = Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`);
  return `{${members.sort().join()}}`;
}

/** JSON Lines in a form that is equal for equal entries, whatever the order of lines and members. Longs stay exact. */
export function comparable(lines: string | readonly string[]): string[] {
  const all = typeof lines === 'string' ? lines.split('\n').filter((line) => line.trim()) : lines;
  return all
    .map((line) => canonical(parse(line, null, (number) => (isInteger(number) ? BigInt(number) : Number(number)))))
    .sort();
}
