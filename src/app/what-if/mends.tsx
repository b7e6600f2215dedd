import { type ReactNode, useState } from 'react';
import type { PlanPatch } from '../../core/evolution/plan/merge.ts';
import type { Blocker, Mend, Whereabouts } from '../../core/evolution/report.ts';
import { Button } from '../widgets/button.tsx';
import { Field } from '../widgets/inputs.tsx';
import { addStep } from './draft.ts';
import { usePlace } from './place.tsx';
import { StepDialog } from './step-dialog.tsx';
import { TIME_HINT, typedValue, UID_HINT, VALUE_HINT } from './typed-value.ts';
import './what-if.css';

const QUESTIONS = {
  default: { label: 'Default value', hint: VALUE_HINT },
  whenNull: { label: 'Value in place of null', hint: VALUE_HINT },
  to: { label: 'New name', hint: 'With its package, and $ before a nested class.' },
  lastAccess: { label: 'Last access', hint: `Entries expire one TTL after it. ${TIME_HINT}` },
} as const;

function questionOf({ asks, patch }: Mend): { readonly label: string; readonly hint?: string } {
  if (asks !== 'to' || patch.classes) return QUESTIONS[asks!];
  return patch.operators ? { label: 'New uid', hint: UID_HINT } : { label: 'New name' };
}

/** The mend's patch, whose one rule is given the member that it asks for. */
function answered({ patch, asks }: Mend, text: string): PlanPatch {
  const member = { [asks!]: asks === 'to' ? text : typedValue(text) };
  const [classRule] = patch.classes ?? [];
  if (classRule?.fields) return { classes: [{ ...classRule, fields: [{ ...classRule.fields[0]!, ...member }] }] };
  if (classRule) return { classes: [{ ...classRule, ...member }] };
  if (patch.operators) return { operators: [{ ...patch.operators[0]!, ...member }] };
  return { states: [{ ...patch.states![0]!, ...member }] };
}

function Question({
  mend,
  place,
  onClose,
}: {
  readonly mend: Mend;
  readonly place: Whereabouts;
  readonly onClose: () => void;
}): ReactNode {
  const [text, setText] = useState(() =>
    mend.asks === 'lastAccess' ? new Date().toISOString().replace(/\.\d+/, '') : '',
  );
  const { state } = usePlace(place);
  const { label, hint } = questionOf(mend);
  return (
    <StepDialog
      title={mend.label}
      place={place}
      patch={text.trim() === '' ? undefined : answered(mend, text.trim())}
      from={state && { state, row: 0 }}
      onClose={onClose}
    >
      <Field data-autofocus label={label} hint={hint} value={text} onChange={setText} />
    </StepDialog>
  );
}

/** The buttons that mend a problem. Each adds a step to the plan. */
export function Mends({ of: problem }: { readonly of: Omit<Blocker, 'message'> }): ReactNode {
  const [asking, setAsking] = useState<Mend>();
  const mends = [...new Map(problem.mends.map((mend) => [mend.asks ?? mend.label, mend])).values()];
  if (mends.length === 0 && !asking) return null;
  return (
    <div className="mends">
      {mends.map((mend) => (
        <Button key={mend.label} onClick={() => (mend.asks ? setAsking(mend) : addStep(mend.patch))}>
          {mend.label}
          {mend.asks && '…'}
        </Button>
      ))}
      {asking && <Question mend={asking} place={problem} onClose={() => setAsking(undefined)} />}
    </div>
  );
}
