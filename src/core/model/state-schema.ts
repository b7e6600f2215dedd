import type { TypeSerializerSnapshot } from './snapshot.ts';

// Mirrors StateMetaInfoSnapshot and StateMetaInfoSnapshotReadersWriters.

export type StateKind = 'value' | 'list' | 'map' | 'reducing' | 'aggregating' | 'timer' | OperatorStateKind;

export function isKeyed(kind: StateKind): boolean {
  return kind !== 'operator-list' && kind !== 'union' && kind !== 'broadcast';
}

/** The types in a state's entries, whichever roles and wrappers its header spreads them over. */
export interface StateSchema {
  readonly key?: TypeSerializerSnapshot | undefined;
  readonly namespace?: TypeSerializerSnapshot | undefined;
  readonly mapKey?: TypeSerializerSnapshot | undefined;
  /** Of one element for a list, of one value for a map. Timers have none. */
  readonly value?: TypeSerializerSnapshot | undefined;
}

export type SchemaSlot = keyof StateSchema;
export const SCHEMA_SLOTS: readonly SchemaSlot[] = ['key', 'namespace', 'mapKey', 'value'];

/** By the byte that `_metadata` stores. */
export const OPERATOR_STATE_KINDS = ['operator-list', 'union', 'broadcast'] as const;
export type OperatorStateKind = (typeof OPERATOR_STATE_KINDS)[number];

/** Keyed states share one set of names; an operator's lists have another, and its broadcast states a third. */
export const scopeOf = (kind: StateKind): string => (isKeyed(kind) ? 'keyed' : kind === 'broadcast' ? kind : 'list');
