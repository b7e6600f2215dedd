import type { StateKind } from './state-schema.ts';
import type { Value } from './value.ts';

/** What tells an entry from the others of its state. A member that the state lacks is absent. */
export interface EntryKey {
  readonly key?: Value;
  /** Absent for `VoidNamespace`. */
  readonly namespace?: Value;
  readonly mapKey?: Value;
}

/** For a timer, `value` is its time. */
export interface Entry extends EntryKey {
  readonly value: Value;
}

/** What a line of a dump says beside its entry. */
export interface EntryPlace {
  readonly operator: string;
  readonly state: string;
  readonly kind: StateKind;
  readonly subtask?: number;
}

export interface Selection {
  /** A uid or an id. */
  readonly operator?: string | undefined;
  readonly state?: string | undefined;
}
