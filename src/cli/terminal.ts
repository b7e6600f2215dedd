import { once } from 'node:events';
import type { Problem } from '../core/savepoint/part.ts';

export const EXIT = { done: 0, doesNotRestore: 1, badInput: 2, inPart: 3 } as const;

/** Escapes control characters, so that a name in a savepoint cannot steer the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n]|\p{Bidi_Control}/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Results go to standard output, at the pace of its reader. */
export async function print(data: string | Uint8Array): Promise<void> {
  if (!process.stdout.write(data)) await once(process.stdout, 'drain');
}

export function tell(message: string): void {
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}${printable(message)}\n`);
}

/** Says what could not be read, and marks the command as done in part. */
export function reportProblem({ message, operator, subtask, states }: Problem): void {
  const place = [
    operator && `operator ${operator}`,
    subtask !== undefined && `subtask ${subtask}`,
    states && `state ${states.join(', ')}`,
  ].filter(Boolean);
  tell(place.length > 0 ? `${place.join(', ')}: ${message}` : message);
  process.exitCode = EXIT.inPart;
}
