import type { ReactNode } from 'react';
import { formatCount, formatSize, plural } from '../../core/api/amounts.ts';
import type { OperatorOverview } from '../../core/api/types.ts';
import { setOpening } from '../open/opening.ts';
import { ProblemList } from '../open/problem-list.tsx';
import { useOperatorName, useOverview, useSavepoint } from '../store/savepoint.ts';
import { selectOperator } from '../store/selection.ts';
import { Button } from '../widgets/button.tsx';
import { LAYOUT_LABELS } from '../widgets/labels.tsx';
import { ToneIcon } from '../widgets/notice.tsx';
import { Facts, Table } from '../widgets/table.tsx';

function Operators(): ReactNode {
  const { operators } = useOverview();
  const nameOf = useOperatorName();
  const link = (operator: OperatorOverview): ReactNode => (
    <span className={`row ${nameOf(operator) === operator.id ? 'mono' : ''}`}>
      <Button variant="link" onClick={() => selectOperator(operator.id)}>
        {nameOf(operator)}
      </Button>
      {operator.problems.length > 0 && <ToneIcon tone="warning" label="Not all of it can be read" />}
    </span>
  );
  return (
    <section>
      <h3>{plural(operators.length, 'operator')}</h3>
      <Table
        label="Operators"
        rows={operators.toSorted((left, right) => right.size - left.size)}
        columns={[
          { heading: 'Operator', cell: link },
          { heading: 'States', className: 'numeric', cell: ({ states }) => formatCount(states.length) },
          { heading: 'Parallelism', className: 'numeric', cell: ({ parallelism }) => formatCount(parallelism) },
          {
            heading: 'Max parallelism',
            className: 'numeric',
            cell: ({ maxParallelism }) => formatCount(maxParallelism),
          },
          { heading: 'Size', className: 'numeric', cell: ({ size }) => formatSize(size) },
        ]}
      />
    </section>
  );
}

export function SavepointView(): ReactNode {
  const overview = useOverview();
  const { source, choices } = useSavepoint(({ open }) => open)!;
  const facts = {
    'Opened from': (
      <>
        <code>{overview.metadataPath}</code>{' '}
        {choices.length > 1 && (
          <Button variant="link" onClick={() => setOpening({ step: 'choosing', source, choices })}>
            Choose another of the {choices.length}
          </Button>
        )}
      </>
    ),
    'Written by': (
      <>
        Flink {overview.writtenBy} <span className="muted">(metadata version {overview.metadataVersion})</span>
      </>
    ),
    'Checkpoint id': String(overview.checkpointId),
    'Keyed state': overview.layouts.map((layout) => LAYOUT_LABELS[layout]).join(', '),
    Size: (
      <>
        {formatSize(overview.size)} <span className="muted">({formatSize(overview.metadataSize)} in _metadata)</span>
      </>
    ),
  };
  return (
    <div className="page narrow" tabIndex={0}>
      {overview.problems.length > 0 && (
        <section aria-label="Problems">
          <ProblemList
            problems={overview.problems}
            placeOf={({ operator }) =>
              operator && <Button onClick={() => selectOperator(operator)}>Show the operator</Button>
            }
          />
        </section>
      )}
      <Facts facts={facts} />
      <Operators />
    </div>
  );
}
