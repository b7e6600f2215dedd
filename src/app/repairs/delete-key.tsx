import { type ReactNode, useState } from 'react';
import { StepDialog } from '../what-if/step-dialog.tsx';
import { typedValue, VALUE_HINT } from '../what-if/typed-value.ts';
import { Field } from '../widgets/inputs.tsx';
import type { RepairProps } from './simple-repairs.tsx';

export function DeleteKey({ rule, dialog }: RepairProps): ReactNode {
  const [text, setText] = useState('');
  const key = text.trim();
  const patch = key === '' ? undefined : { operators: [{ from: rule.operator, delete: [{ key: typedValue(key) }] }] };
  return (
    <StepDialog {...dialog} patch={patch}>
      <p>The key leaves every state and timer of the operator, so the job meets it again as a new one.</p>
      <Field data-autofocus label="Key" hint={VALUE_HINT} value={text} onChange={setText} />
    </StepDialog>
  );
}
