import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOperatorName, useOverview } from '../store/savepoint.ts';
import { type Selected, selectOperator, stateKey, updateSelection } from '../store/selection.ts';
import { KIND_LABELS, stateLabel } from '../widgets/labels.tsx';
import { Boundary, onDemand } from '../widgets/states.tsx';
import { Tabs } from '../widgets/tabs.tsx';
import { useViews } from './views.ts';

const RepairMenu = onDemand(() => import('../repairs/repair-menu.tsx'));

function Heading({ operator, state }: Selected): ReactNode {
  const nameOf = useOperatorName();
  const { name, hasData } = useOverview();
  return (
    <div className="pane-heading">
      {operator && state && (
        <>
          <button type="button" className="crumb truncate" onClick={() => selectOperator(operator.id)}>
            {nameOf(operator)}
          </button>
          <ChevronRight className="muted" aria-hidden />
        </>
      )}
      <h2 className="truncate" title={state?.name}>
        {state ? stateLabel(state) : operator ? nameOf(operator) : name}
      </h2>
      <span className="muted truncate heading-facts">
        {state ? KIND_LABELS[state.kind] : operator && 'Operator'}
        {state && state.kind !== 'timer' && (
          <>
            {' '}
            · <code>{state.type}</code>
          </>
        )}
        {state?.keyType && (
          <>
            {' '}
            by <code>{state.keyType}</code>
          </>
        )}
      </span>
      {operator && hasData && <RepairMenu operator={operator} state={state} />}
    </div>
  );
}

export function MainPane(selected: Selected): ReactNode {
  const { views, current } = useViews(selected);
  return (
    <main className="pane">
      <Heading {...selected} />
      <Tabs label="Views" tabs={views} selected={current.id} onSelect={(view) => updateSelection({ view })}>
        <Boundary key={`${current.id} ${selected.state ? stateKey(selected.state) : selected.operator?.id}`}>
          <current.Component {...selected} />
        </Boundary>
      </Tabs>
    </main>
  );
}
