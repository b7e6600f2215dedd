import type { ReactNode } from 'react';
import type { Column } from '../widgets/table.tsx';

/** A column of values that a connector may not have stored. */
export function storedColumn<Row>(heading: string, valueOf: (row: Row) => ReactNode): Column<Row> {
  return { heading, className: 'mono', cell: (row) => valueOf(row) ?? <span className="muted">none</span> };
}
