import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Condition, StateOverview } from '../../core/api/types.ts';
import { useRowFilter } from '../store/filters.ts';
import { useOverview } from '../store/savepoint.ts';
import { StepDialog } from '../what-if/step-dialog.tsx';
import { Button } from '../widgets/button.tsx';

export default function DeleteWhere({
  state,
  where,
}: {
  readonly state: StateOverview;
  readonly where: readonly Condition[];
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const filter = useRowFilter();
  const operator = useOverview().operators.find(({ id }) => id === state.operator)?.uid ?? state.operator;
  return (
    <>
      <Button variant="quiet" icon={Trash2} disabled={where.length === 0} onClick={() => setOpen(true)}>
        Delete these in the plan…
      </Button>
      {isOpen && (
        <StepDialog
          isRepair
          title="Delete the entries that match"
          patch={{ states: [{ operator, state: state.name, delete: [{ where: [...where] }] }] }}
          from={{ state, filter, row: 0 }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
