import type { ReactNode } from 'react';
import { CopyButton } from './button.tsx';

export function CommandLine({ text }: { readonly text: string }): ReactNode {
  return (
    <div className="row command">
      <code className="grow">{text}</code>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}
