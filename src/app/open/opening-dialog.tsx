import type { ReactNode } from 'react';
import { Button } from '../widgets/button.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { Failed, ProgressBar } from '../widgets/states.tsx';
import { MetadataChoices } from './metadata-choices.tsx';
import { openSource, setOpening, useOpening } from './opening.ts';

/** What stands between giving files and seeing them: progress, a choice, or a failure. */
export function OpeningDialog(): ReactNode {
  const opening = useOpening();
  const dismiss = (): void => setOpening({ step: 'idle' });
  switch (opening.step) {
    case 'idle':
      return null;
    case 'reading':
      return (
        <div className="opening-progress loading" role="status">
          <ProgressBar progress={opening.progress} label="Opening" onCancel={opening.cancel} />
        </div>
      );
    case 'choosing':
      return (
        <Dialog key="choosing" title="Choose one to open" onClose={dismiss} wide>
          <p className="muted">
            The files hold {opening.choices.length} savepoints or checkpoints. The highest checkpoint id is first.
          </p>
          <MetadataChoices
            choices={opening.choices}
            onChoose={(metadata) => void openSource({ ...opening.source, metadata })}
          />
        </Dialog>
      );
    case 'failed':
      return (
        <Dialog
          key="failed"
          title="These files cannot be opened"
          onClose={dismiss}
          footer={
            <Button data-autofocus onClick={dismiss}>
              OK
            </Button>
          }
        >
          <Failed error={opening.error} />
          <p className="muted">
            Give the folder that holds <code>_metadata</code>, a job’s checkpoint folder, or a zip or tar of either.
          </p>
        </Dialog>
      );
  }
}
