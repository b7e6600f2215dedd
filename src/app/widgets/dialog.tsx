import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { IconButton } from './button.tsx';

interface DialogProps {
  readonly title: string;
  /** What it is about, said after the title. */
  readonly subject?: string;
  /** Without it the dialog cannot be dismissed, as while work runs. */
  readonly onClose: (() => void) | undefined;
  readonly footer?: ReactNode;
  readonly wide?: boolean;
  readonly children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. A child with `data-autofocus` takes the focus. */
export function Dialog({ title, subject, onClose, footer, wide, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const dialog = ref.current!;
    dialog.showModal();
    (dialog.querySelector<HTMLElement>('[data-autofocus]') ?? dialog).focus();
    return () => {
      dialog.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog
      ref={ref}
      className={`dialog ${wide ? 'wide' : ''}`}
      aria-labelledby={titleId}
      tabIndex={-1}
      onCancel={(event) => {
        // A file input within it raises this event too.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose?.();
      }}
      // A second Escape closes a dialog even if the first was refused.
      onClose={({ currentTarget }) => currentTarget.isConnected && !currentTarget.open && currentTarget.showModal()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <code className="muted truncate dialog-subject">{subject}</code>
        {onClose && <IconButton icon={X} label="Close" onClick={onClose} />}
      </header>
      <div className="dialog-body stack">{children}</div>
      {footer && <footer>{footer}</footer>}
    </dialog>
  );
}
