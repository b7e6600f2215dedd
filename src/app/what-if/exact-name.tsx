import { type ReactNode, useState } from 'react';
import { Button } from '../widgets/button.tsx';
import { Field } from '../widgets/inputs.tsx';
import { Notice } from '../widgets/notice.tsx';

interface ExactName {
  readonly to: string;
  /** Undefined takes the place of what an earlier name had. */
  readonly keepSpaces: true | undefined;
}

/** A field for a name that Flink matches exactly. One with spaces around it is given only once they are confirmed. */
export function useExactName(label: string, hint: string): readonly [name: ExactName | undefined, field: ReactNode] {
  const [to, setTo] = useState('');
  const [confirmed, setConfirmed] = useState<string>();
  const hasSpaces = to !== to.trim();
  const isOpen = hasSpaces && confirmed !== to;
  const actions = (
    <>
      <Button onClick={() => setTo(to.trim())}>Remove the spaces</Button>
      {isOpen && <Button onClick={() => setConfirmed(to)}>Keep the spaces</Button>}
    </>
  );
  const field = (
    <>
      <Field data-autofocus label={label} hint={hint} value={to} onChange={setTo} />
      {hasSpaces && to.trim() !== '' && (
        <Notice tone={isOpen ? 'warning' : 'info'} actions={actions}>
          <code style={{ whiteSpace: 'pre' }}>"{to}"</code>{' '}
          {isOpen ? 'has spaces around it, which Flink takes as a part of it.' : 'keeps its spaces.'}
        </Notice>
      )}
    </>
  );
  return [to.trim() === '' || isOpen ? undefined : { to, keepSpaces: hasSpaces || undefined }, field];
}
