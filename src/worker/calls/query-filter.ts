import { compileFilter, type EntryFilter } from '../../core/query/filter/filter.ts';
import type { RowSelection } from '../../core/query/filter/selection.ts';
import type { Savepoint } from '../../core/savepoint/savepoint.ts';
import type { SelectedState } from '../../core/savepoint/select.ts';

/** What narrows the table of values. It must survive `JSON.stringify`. */
export type RowFilter = EntryFilter;

export function rowSelection({ knowledge }: Savepoint, selected: SelectedState, filter: RowFilter): RowSelection {
  return compileFilter(selected, filter, knowledge);
}
