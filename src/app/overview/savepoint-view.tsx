import type { ReactNode } from 'react';
import { LAYOUT_LABELS } from '../layout/labels.ts';
import { setOpening } from '../open/opening.ts';
import { useOperatorName, useOverview, useSavepoint } from '../store/savepoint.ts';
import { selectOperator } from '../store/selection.ts';
import { Button } from '../widgets/button.tsx';
import { formatCount, formatSize, plural } from '../widgets/format.ts';
import { ToneIcon } from '../widgets/notice.tsx';
import { useFirst } from '../widgets/show-more.tsx';
import { ProblemList } from './problem-list.tsx';

function Operators(): ReactNode {
  const { operators } = useOverview();
  const nameOf = useOperatorName();
  const [shown, more] = useFirst(operators.toSorted((left, right) => right.size - left.size));
  return (
    <section>
      <h3>{plural(operators.length, 'operator')}</h3>
      <table className="table">
        <thead>
          <tr>
            <th>Operator</th>
            <th className="numeric">States</th>
            <th className="numeric">Parallelism</th>
            <th className="numeric">Max parallelism</th>
            <th className="numeric">Size</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((operator) => (
            <tr key={operator.id}>
              <td>
                <span className={`row ${nameOf(operator) === operator.id ? 'mono' : ''}`}>
                  <Button variant="link" onClick={() => selectOperator(operator.id)}>
                    {nameOf(operator)}
                  </Button>
                  {operator.problems.length > 0 && <ToneIcon tone="warning" label="Not all of it can be read" />}
                </span>
              </td>
              <td className="numeric">{formatCount(operator.states.length)}</td>
              <td className="numeric">{formatCount(operator.parallelism)}</td>
              <td className="numeric">{formatCount(operator.maxParallelism)}</td>
              <td className="numeric">{formatSize(operator.size)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </section>
  );
}

export function SavepointView(): ReactNode {
  const overview = useOverview();
  const { source, choices } = useSavepoint(({ open }) => open)!;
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
      <dl className="facts">
        <dt>Opened from</dt>
        <dd>
          <code>{overview.metadataPath}</code>{' '}
          {choices.length > 1 && (
            <Button variant="link" onClick={() => setOpening({ step: 'choosing', source, choices })}>
              Choose another of the {choices.length}
            </Button>
          )}
        </dd>
        <dt>Written by</dt>
        <dd>
          Flink {overview.writtenBy} <span className="muted">(metadata version {overview.metadataVersion})</span>
        </dd>
        <dt>Checkpoint id</dt>
        <dd>{String(overview.checkpointId)}</dd>
        {overview.layouts.length > 0 && (
          <>
            <dt>Keyed state</dt>
            <dd>{overview.layouts.map((layout) => LAYOUT_LABELS[layout]).join(', ')}</dd>
          </>
        )}
        <dt>Size</dt>
        <dd>
          {formatSize(overview.size)} <span className="muted">({formatSize(overview.metadataSize)} in _metadata)</span>
        </dd>
      </dl>
      <Operators />
    </div>
  );
}
