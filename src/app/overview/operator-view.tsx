import { type ReactNode, useState } from 'react';
import type { OperatorOverview } from '../../core/query/overview.ts';
import { KIND_LABELS, LAYOUT_LABELS, stateLabel } from '../layout/labels.ts';
import { useSavepoint } from '../store/savepoint.ts';
import { type Selected, selectState, stateKey } from '../store/selection.ts';
import { UidDialog } from '../tree/uid-dialog.tsx';
import { Button, CopyButton } from '../widgets/button.tsx';
import { formatCount, formatSize, plural } from '../widgets/format.ts';
import { Notice } from '../widgets/notice.tsx';
import { FamilyBadge } from './family-badge.tsx';
import { ProblemList } from './problem-list.tsx';

function Facts({ operator }: { readonly operator: OperatorOverview }): ReactNode {
  const uid = useSavepoint(({ uids }) => operator.uid ?? uids[operator.id]);
  const [isNaming, setNaming] = useState(false);
  const { coordinatorSize, inFlightSize, rawSize, layouts } = operator;
  const facts: [string, ReactNode][] = [
    [
      'Id',
      <span key="id" className="row inline">
        <code>{operator.id}</code>
        <CopyButton text={operator.id} label="Copy the id" />
      </span>,
    ],
    [
      'Uid',
      uid ? (
        <code>{uid}</code>
      ) : (
        <>
          <span className="muted">The savepoint holds only its hash. </span>
          <Button variant="link" onClick={() => setNaming(true)}>
            Paste your uids
          </Button>
        </>
      ),
    ],
    ['Name', operator.name],
    ['Parallelism', `${formatCount(operator.parallelism)} of at most ${formatCount(operator.maxParallelism)}`],
    ['Size', formatSize(operator.size)],
    ['Stored as', layouts.map((layout) => LAYOUT_LABELS[layout]).join(', ')],
    ['Coordinator state', coordinatorSize !== undefined && formatSize(coordinatorSize)],
    ['In-flight data', inFlightSize > 0 && `${formatSize(inFlightSize)} of records from an unaligned checkpoint`],
    ['Raw operator state', rawSize > 0 && `${formatSize(rawSize)} in the operator’s own format`],
    ['Finished', operator.finished && 'All its subtasks had finished.'],
  ];
  return (
    <>
      <dl className="facts">
        {facts
          .filter(([, value]) => value)
          .flatMap(([label, value]) => [<dt key={label}>{label}</dt>, <dd key={`${label}:`}>{value}</dd>])}
      </dl>
      {isNaming && <UidDialog onClose={() => setNaming(false)} />}
    </>
  );
}

export function OperatorView(selected: Selected): ReactNode {
  const operator = selected.operator!;
  const { states, problems, defects } = operator;
  return (
    <div className="page narrow" tabIndex={0}>
      {problems.length + defects.length > 0 && (
        <section aria-label="Problems">
          <ProblemList problems={problems} />
          {defects.map((defect) => (
            <Notice key={defect} tone="warning">
              {defect}
            </Notice>
          ))}
        </section>
      )}
      <Facts operator={operator} />
      <section>
        <h3>
          {states.length > 0
            ? plural(states.length, 'state')
            : problems.length > 0
              ? 'No state could be read'
              : 'No keyed or operator state'}
        </h3>
        {states.length > 0 && (
          <table className="table">
            <thead>
              <tr>
                <th>State</th>
                <th>Kind</th>
                <th>Key</th>
                <th>Type</th>
              </tr>
            </thead>
            <tbody>
              {states.map((state) => (
                <tr key={stateKey(state)}>
                  <td>
                    <Button variant="link" onClick={() => selectState(state)}>
                      {stateLabel(state)}
                    </Button>
                  </td>
                  <td>{KIND_LABELS[state.kind]}</td>
                  <td>
                    <code>{state.keyType}</code>
                  </td>
                  <td>
                    <code>{state.type}</code> <FamilyBadge family={state.family} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </section>
    </div>
  );
}
