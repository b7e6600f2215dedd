import { type ReactNode, useState } from 'react';
import type { OperatorOverview } from '../../core/api/types.ts';
import { StepChips, useSteps } from '../what-if/steps.tsx';
import { Button } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';
import { DropOperator, NewUid, repairProps } from './simple-repairs.tsx';

const REMEDIES = [
  { label: 'Give it a new uid', Form: NewUid },
  { label: 'Drop it', Form: DropOperator },
] as const;

/** For an operator that was found by its id, which is all that Flink says of one that it cannot map. */
export default function UnmappedNotice({ operator }: { readonly operator: OperatorOverview }): ReactNode {
  const [open, setOpen] = useState<(typeof REMEDIES)[number]>();
  const planned = useSteps().filter((step) => step.operator === operator.id && step.state === undefined);
  const actions = REMEDIES.map((remedy) => (
    <Button key={remedy.label} onClick={() => setOpen(remedy)}>
      {remedy.label}…
    </Button>
  ));
  return (
    <section aria-label="Found by its id">
      <Notice title="This operator has that id." actions={actions}>
        If Flink cannot map its state, then the new job gives it another uid, or no longer has it.
      </Notice>
      <StepChips steps={planned} />
      {open && <open.Form {...repairProps({ operator, state: undefined }, open.label, () => setOpen(undefined))} />}
    </section>
  );
}
