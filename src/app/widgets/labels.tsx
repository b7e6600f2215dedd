import type { ReactNode } from 'react';
import type { FamilyName, Layout, StateKind } from '../../core/api/types.ts';
import { Badge } from './notice.tsx';

export const KIND_LABELS: Readonly<Record<StateKind, string>> = {
  value: 'Value state',
  list: 'List state',
  map: 'Map state',
  reducing: 'Reducing state',
  aggregating: 'Aggregating state',
  timer: 'Timers',
  'operator-list': 'Operator list state',
  union: 'Union list state',
  broadcast: 'Broadcast state',
};

export const FAMILY_LABELS: Readonly<Record<FamilyName, string>> = {
  'built-in': 'Built-in',
  pojo: 'POJO',
  enum: 'Enum',
  avro: 'Avro',
  kryo: 'Kryo',
  java: 'Java',
  sql: 'SQL',
  custom: 'Custom',
};

export const LAYOUT_LABELS: Readonly<Record<Layout, string>> = {
  canonical: 'canonical',
  heap: 'native heap',
  rocksdb: 'native RocksDB',
  'raw-timers': 'timers in raw keyed state',
  operator: 'operator state',
  rewritten: 'canonical',
};

/** Timers are stored under names such as `_timer_state/event_user-timers`. */
export function stateLabel({ name, kind }: { readonly name: string; readonly kind: StateKind }): string {
  return kind === 'timer' ? name.replace(/^_timer_state\//, '') : name;
}

/** Flink's own types go unmarked. Those that cannot evolve stand out. */
export function FamilyBadge({ family }: { readonly family: FamilyName }): ReactNode {
  if (family === 'built-in') return null;
  return <Badge tone={family === 'kryo' || family === 'java' ? 'warning' : undefined}>{FAMILY_LABELS[family]}</Badge>;
}
