import { InputError } from '../core/io/errors.ts';
import type { Savepoint } from '../core/savepoint/savepoint.ts';

let current: Savepoint | undefined;

/** The open savepoint. Keep what is derived from it in a `WeakMap` by it, so that both go together. */
export function currentSavepoint(): Savepoint {
  if (!current) throw new InputError('No savepoint is open.');
  return current;
}

export function setCurrentSavepoint(savepoint: Savepoint | undefined): void {
  restPool();
  current = savepoint;
}

export function restPool(): void {
  current?.pool?.rest();
}
