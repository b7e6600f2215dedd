import type { ReactNode } from 'react';
import { formatSize } from '../../core/api/amounts.ts';
import { Button } from '../widgets/button.tsx';
import { type Column, Table } from '../widgets/table.tsx';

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

function Name({ name, note, onOpen }: SizeRow): ReactNode {
  return (
    <div className="truncate" title={name}>
      {onOpen ? (
        <Button variant="link" onClick={onOpen}>
          {name}
        </Button>
      ) : (
        name
      )}{' '}
      <span className="muted">{note}</span>
    </div>
  );
}

function Meter({ share }: { readonly share: number }): ReactNode {
  return (
    <span className="meter" aria-hidden>
      {share > 0 && <span style={{ width: `${100 * share}%` }} />}
    </span>
  );
}

const amountColumn = (heading: string, cell: Column<SizeRow>['cell']): Column<SizeRow> => ({
  heading,
  cell,
  className: 'numeric',
  width: 96,
});

export function SizeTable({ title, headings, rows, children }: SizeTableProps): ReactNode {
  const [largest] = rows;
  if (!largest) return null;
  const filled = Object.keys(largest.cells ?? {}).filter((heading) => rows.some(({ cells }) => cells?.[heading]));
  return (
    <section>
      <h3>{title}</h3>
      {children && <p className="muted">{children}</p>}
      <Table
        label={title}
        rows={rows}
        atFirst={ROWS_AT_FIRST}
        columns={[
          { heading: headings[0], cell: (row) => <Name {...row} /> },
          ...filled.map((heading) => amountColumn(heading, ({ cells }) => cells?.[heading])),
          amountColumn(headings[1], ({ bytes }) => formatSize(bytes)),
          {
            heading: 'Against the largest',
            isUnlabelled: true,
            width: '18%',
            cell: ({ bytes }) => <Meter share={bytes / largest.bytes} />,
          },
        ]}
      />
    </section>
  );
}
