import type { RowSelection } from '../../core/query/paging.ts';
import type { Savepoint } from '../../core/savepoint/savepoint.ts';
import type { SelectedState } from '../../core/savepoint/select.ts';

/** What narrows the table of values. It must survive `JSON.stringify`. */
export interface RowFilter {
  readonly subtask?: number | undefined;
}

export function rowSelection(_savepoint: Savepoint, _selected: SelectedState, filter: RowFilter): RowSelection {
  return { subtask: filter.subtask };
}
