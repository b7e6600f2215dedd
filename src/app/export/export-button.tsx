import { type ReactNode, useState } from 'react';
import { Button } from '../widgets/button.tsx';
import { onDemand } from '../widgets/on-demand.tsx';

const ExportDialog = onDemand(() => import('./export-dialog.tsx'));

export function ExportButton(): ReactNode {
  const [isShown, setShown] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setShown(true)}>
        Export
      </Button>
      {isShown && <ExportDialog onClose={() => setShown(false)} />}
    </>
  );
}
