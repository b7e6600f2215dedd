import { type ReactNode, useState } from 'react';
import { StepDialog } from '../what-if/step-dialog.tsx';
import { Field } from '../widgets/inputs.tsx';

export function PackageDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const [from, setFrom] = useState('');
  const [to, setTo] = useState('');
  const patch = from && to ? { packages: [{ from: from.trim(), to: to.trim() }] } : undefined;
  return (
    <StepDialog title="Move a package" patch={patch} onClose={onClose}>
      <Field
        data-autofocus
        label="Stored package"
        hint="Its subpackages move with it."
        value={from}
        onChange={setFrom}
      />
      <Field label="New package" value={to} onChange={setTo} />
    </StepDialog>
  );
}
