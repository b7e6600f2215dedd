import type { ReactNode } from 'react';
import type { SampleEntry } from '../../core/api/types.ts';
import { Table } from '../widgets/table.tsx';
import { ShownValue } from '../widgets/value-tree.tsx';
import './what-if.css';

function Exported({ value }: { readonly value: SampleEntry['exported'] }): ReactNode {
  if (value === null) return <span className="muted">left out</span>;
  return typeof value === 'string' ? <span className="fault">{value}</span> : value && <ShownValue value={value} />;
}

/** A few real entries, and what an export makes of them where that is given. */
export function SampleTable({
  label,
  entries,
}: {
  readonly label: string;
  readonly entries: readonly SampleEntry[];
}): ReactNode {
  return (
    <Table
      label={label}
      className="sample-table"
      rows={entries}
      columns={[
        { heading: 'Entry', className: 'mono', width: '22%', cell: ({ key }) => key },
        {
          heading: 'Stored',
          cell: ({ stored }) => (
            <>
              <ShownValue value={stored} />
              {stored.reason && <div className="muted">{stored.reason}</div>}
            </>
          ),
        },
        entries.some(({ exported }) => exported !== undefined) && {
          heading: 'Exported',
          ...(entries.every(({ exported }) => exported === null) && { width: 70 }),
          cell: ({ exported }) => <Exported value={exported} />,
        },
      ]}
    />
  );
}
