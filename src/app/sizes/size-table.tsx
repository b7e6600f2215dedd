import type { ReactNode } from 'react';
import { Button } from '../widgets/button.tsx';
import { formatSize } from '../widgets/format.ts';
import { useFirst } from '../widgets/show-more.tsx';
import { Meter } from './bars.tsx';

export interface SizeRow {
  readonly name: string;
  /** Said after the name. */
  readonly note?: string | undefined;
  readonly bytes: number;
  /** By heading. A column that no row has is left out. */
  readonly cells?: Readonly<Record<string, string | undefined>>;
  readonly onOpen?: (() => void) | undefined;
}

interface SizeTableProps {
  readonly title: string;
  readonly headings: readonly [name: string, bytes: string];
  /** The largest first. */
  readonly rows: readonly SizeRow[];
  readonly children?: ReactNode;
}

const ROWS_AT_FIRST = 12;

export function SizeTable({ title, headings, rows, children }: SizeTableProps): ReactNode {
  const [shown, more] = useFirst(rows, ROWS_AT_FIRST);
  if (rows.length === 0) return null;
  const columns = Object.keys(rows[0]!.cells ?? {}).filter((heading) => shown.some(({ cells }) => cells?.[heading]));
  return (
    <section>
      <h3>{title}</h3>
      {children && <p className="muted">{children}</p>}
      <table className="table size-table" aria-label={title}>
        <thead>
          <tr>
            <th>{headings[0]}</th>
            {[...columns, headings[1]].map((heading) => (
              <th key={heading} className="numeric">
                {heading}
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {shown.map(({ name, note, bytes, cells, onOpen }, at) => (
            <tr key={at}>
              <td className="truncate" title={name}>
                {onOpen ? (
                  <Button variant="link" onClick={onOpen}>
                    {name}
                  </Button>
                ) : (
                  name
                )}{' '}
                <span className="muted">{note}</span>
              </td>
              {columns.map((heading) => (
                <td key={heading} className="numeric">
                  {cells?.[heading]}
                </td>
              ))}
              <td className="numeric">{formatSize(bytes)}</td>
              <td>
                <Meter share={bytes / rows[0]!.bytes} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}
