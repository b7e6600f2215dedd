import { Fragment, type ReactNode, useState } from 'react';
import { formatCount } from '../../core/api/amounts.ts';
import { Button } from './button.tsx';

export interface Column<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => ReactNode;
  /** Of the heading and the cells: `numeric` sets them flush right. */
  readonly className?: string;
  /** With any width given, the others share the rest equally, whatever they hold. */
  readonly width?: number | string;
  /** The heading is for screen readers alone. */
  readonly isUnlabelled?: boolean;
}

interface TableProps<Row> {
  readonly label: string;
  readonly rows: readonly Row[];
  /** One that is `false` is left out. */
  readonly columns: readonly (Column<Row> | false)[];
  readonly className?: string;
  /** How many rows are shown until more are asked for. */
  readonly atFirst?: number;
}

/** A table of rows that the page holds. Without rows it shows nothing. */
export function Table<Row>({ label, rows, columns: given, className = '', atFirst }: TableProps<Row>): ReactNode {
  const [shown, more] = useFirst(rows, atFirst);
  if (rows.length === 0) return null;
  const columns = given.filter((column) => column !== false);
  return (
    <>
      <table className={`table ${columns.some(({ width }) => width) ? 'fixed' : ''} ${className}`} aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.heading} className={column.className} style={{ width: column.width }}>
                {column.isUnlabelled ? <span className="visually-hidden">{column.heading}</span> : column.heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {columns.map((column) => (
                <td key={column.heading} className={column.className}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

/** Values by their labels. One that is absent, empty or `false` is left out. */
export function Facts({ facts }: { readonly facts: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, fact]) => fact)
        .map(([label, fact]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>{fact}</dd>
          </Fragment>
        ))}
    </dl>
  );
}

/** The first items of a list that may have thousands, and the button that shows more of them. */
export function useFirst<Item>(items: readonly Item[], atFirst = 100): readonly [readonly Item[], ReactNode] {
  const [limit, setLimit] = useState(atFirst);
  const more = items.length > limit && (
    <div>
      <Button onClick={() => setLimit(limit * 4)}>Show more of the {formatCount(items.length)}</Button>
    </div>
  );
  return [items.slice(0, limit), more];
}
