import type { ReactNode } from 'react';
import type { StateOverview } from '../../core/query/overview.ts';
import type { RowFilter } from '../../worker/calls/query-filter.ts';

/** Above the table of values. */
export function FilterBar(_props: { readonly state: StateOverview }): ReactNode {
  return null;
}

/** What narrows the table of the selected state. */
export function useRowFilter(): RowFilter | undefined {
  return undefined;
}
