import type { ReactNode } from 'react';
import type { Shown } from '../../core/query/display.ts';

export function ShownValue({ value: { kind, text, reason } }: { readonly value: Shown }): ReactNode {
  return (
    <span className={`value value-${kind}`} title={reason}>
      {text}
    </span>
  );
}
