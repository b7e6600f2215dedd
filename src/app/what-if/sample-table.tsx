import type { ReactNode } from 'react';
import type { SampleEntry } from '../../worker/calls/what-if-previews.ts';
import { ShownValue } from '../widgets/shown-value.tsx';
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
  const compares = entries.some(({ exported }) => exported !== undefined);
  return (
    <table className="table sample-table" aria-label={label}>
      <thead>
        <tr>
          <th>Entry</th>
          <th>Stored</th>
          {compares && <th>Exported</th>}
        </tr>
      </thead>
      <tbody>
        {entries.map(({ key, stored, exported }, index) => (
          <tr key={index}>
            <td className="mono">{key}</td>
            <td>
              <ShownValue value={stored} />
              {stored.reason && <div className="muted">{stored.reason}</div>}
            </td>
            {compares && (
              <td>
                <Exported value={exported} />
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
