import type { ReactNode } from 'react';
import type { FamilyName } from '../../core/query/overview.ts';
import { FAMILY_LABELS } from '../layout/labels.ts';
import { Badge } from '../widgets/notice.tsx';

/** Flink's own types go unmarked. Those that cannot evolve stand out. */
export function FamilyBadge({ family }: { readonly family: FamilyName }): ReactNode {
  if (family === 'built-in') return null;
  return <Badge tone={family === 'kryo' || family === 'java' ? 'warning' : undefined}>{FAMILY_LABELS[family]}</Badge>;
}
