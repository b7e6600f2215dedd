import { CancelledError, ExplorerError, FormatError } from '../core/io/errors.ts';

/** An error as plain data. Structured cloning would drop its class and its fields. */
export interface Failure {
  readonly name: string;
  readonly message: string;
  /** `input` is a fault of the files or of the request, whose message is written for the person. */
  readonly cause: 'input' | 'cancelled' | 'bug';
  readonly file?: string;
  readonly offset?: number;
  readonly stack?: string | undefined;
}

export function toFailure(thrown: unknown): Failure {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const { name, message, stack } = error;
  if (error instanceof CancelledError) return { name, message, cause: 'cancelled' };
  if (error instanceof FormatError) return { name, message, cause: 'input', file: error.file, offset: error.offset };
  return error instanceof ExplorerError ? { name, message, cause: 'input' } : { name, message, cause: 'bug', stack };
}
