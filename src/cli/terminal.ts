import { printable } from '../core/io/text.ts';
import type { StateLocation } from '../core/plan/finding.ts';
import type { Problem } from '../core/savepoint/part.ts';

export const EXIT = { done: 0, doesNotRestore: 1, badInput: 2, inPart: 3, loses: 4 } as const;

export { print } from './output.ts';

export function tell(message: string): void {
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${printable(message)}\n`);
}

export function examplesText(examples: readonly string[]): string {
  return `\nExamples:\n${examples.map((example) => `  savepoint-explorer ${example}`).join('\n')}`;
}

export function bytesText(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

/** The start of a message about a place in a savepoint. */
export function placeText({
  operator,
  subtask,
  state,
  path,
}: StateLocation & { readonly subtask?: number | undefined }): string {
  const parts = Object.entries({ operator, subtask, state, field: path === '' ? undefined : path }).filter(
    ([, name]) => name !== undefined,
  );
  return parts.length > 0 ? `${parts.map((part) => part.join(' ')).join(', ')}: ` : '';
}

/** Says what could not be read, and marks the command as done in part. */
export function reportProblem(problem: Problem): void {
  tell(`${placeText({ ...problem, state: problem.states?.join(', ') })}${problem.message}`);
  process.exitCode = EXIT.inPart;
}
