import type { JavaClass } from './model.ts';

/** A class, wherever it was read from. */
export interface Definition {
  readonly model: JavaClass;
}

export interface Definitions {
  names(): readonly string[];
  /** May throw `Pending`. */
  find(name: string): Definition | undefined;
}
