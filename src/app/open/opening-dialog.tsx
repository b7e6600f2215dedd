import { Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import type { MetadataChoice } from '../../worker/calls/open.ts';
import { Button } from '../widgets/button.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { formatSize } from '../widgets/format.ts';
import { Badge } from '../widgets/notice.tsx';
import { Failed, ProgressBar } from '../widgets/states.tsx';
import { openSource, setOpening, useOpening } from './opening.ts';

const checkpointNumber = ({ path }: MetadataChoice): number =>
  Number(/(?:^|\/)chk-(\d+)\/[^/]*$/.exec(path)?.[1] ?? -1);

export function MetadataChoices({
  choices,
  onChoose,
}: {
  readonly choices: readonly MetadataChoice[];
  readonly onChoose: (path: string) => void;
}): ReactNode {
  const sorted = choices.toSorted(
    (left, right) => checkpointNumber(right) - checkpointNumber(left) || left.path.localeCompare(right.path),
  );
  return (
    <ul className="choices">
      {sorted.map((choice, index) => (
        <li key={choice.path}>
          <button
            type="button"
            className="row"
            data-autofocus={index === 0 || undefined}
            onClick={() => onChoose(choice.path)}
          >
            <Folder aria-hidden />
            <span className="mono grow">{choice.path.replace(/\/_metadata$/, '')}</span>
            {index === 0 && checkpointNumber(choice) >= 0 && <Badge tone="info">highest number</Badge>}
            <span className="muted">_metadata {formatSize(choice.size)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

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
          <p className="muted">The files hold {opening.choices.length} savepoints or checkpoints.</p>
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
