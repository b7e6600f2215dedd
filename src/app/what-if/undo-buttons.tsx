import { Redo2, Undo2 } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { IconButton } from '../widgets/button.tsx';
import { redo, undo, useHistory } from './draft.ts';

/** Text fields and the editor keep their own undo, and a dialog is about the draft as it is. */
function onHistoryKey(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || (key !== 'z' && key !== 'y')) return;
  const typing = 'dialog, textarea, [contenteditable], input:not([type="checkbox"], [data-committed])';
  if (event.target instanceof Element && event.target.closest(typing)) return;
  event.preventDefault();
  if (key === 'y' || event.shiftKey) redo();
  else undo();
}

export function UndoButtons(): ReactNode {
  const { past, future } = useHistory();
  useEffect(() => {
    addEventListener('keydown', onHistoryKey);
    return () => removeEventListener('keydown', onHistoryKey);
  }, []);
  return (
    <span className="top-buttons">
      <IconButton icon={Undo2} label="Undo" disabled={past.length === 0} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" disabled={future.length === 0} onClick={redo} />
    </span>
  );
}
