import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button, IconButton } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';
import { tell, useMessage } from '../draft/draft.ts';
import './draft-message.css';

export function DraftMessage(): ReactNode {
  const { message } = useMessage();
  const action = message?.action;
  const actions = (
    <>
      {action && (
        <Button
          onClick={() => {
            tell(undefined);
            action.run();
          }}
        >
          {action.label}
        </Button>
      )}
      <IconButton icon={X} label="Dismiss the message" onClick={() => tell(undefined)} />
    </>
  );
  return (
    <div className="draft-message" aria-live="polite">
      {message && (
        <Notice tone={message.tone} actions={actions}>
          {message.text}
        </Notice>
      )}
    </div>
  );
}
