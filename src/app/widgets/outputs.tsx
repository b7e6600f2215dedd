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

/** Saves to the browser's downloads. */
export function download(name: string, contents: Blob): void {
  const href = URL.createObjectURL(contents);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
