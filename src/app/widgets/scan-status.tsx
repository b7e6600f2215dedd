import type { ReactNode } from 'react';
import type { JobState } from '../client/hooks.ts';
import { Button } from './button.tsx';
import { ProgressBar } from './states.tsx';

interface ScanStatusProps {
  readonly scan: JobState<unknown, unknown> & { readonly restart: () => void };
  /** What to say once it has ended. */
  readonly children: ReactNode;
}

/** The bar below a view that fills in as a scan runs. */
export function ScanStatus({ scan, children }: ScanStatusProps): ReactNode {
  if (scan.error) return null;
  const isDone = scan.data !== undefined;
  return (
    <div className="status-bar">
      <span role="status">
        {isDone ? children : scan.isRunning ? 'Found so far' : 'Cancelled. This is only a part.'}
      </span>
      {scan.isRunning && <ProgressBar progress={scan.progress} label="Reading" onCancel={scan.cancel} />}
      {!scan.isRunning && !isDone && <Button onClick={scan.restart}>Start again</Button>}
    </div>
  );
}
