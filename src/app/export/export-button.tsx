import { lazy, type ReactNode, Suspense, useState } from 'react';
import { Button } from '../widgets/button.tsx';

const ExportDialog = lazy(() => import('./export-dialog.tsx'));

export function ExportButton(): ReactNode {
  const [isShown, setShown] = useState(false);
  return (
    <>
      <Button variant="primary" onClick={() => setShown(true)}>
        Export
      </Button>
      <Suspense>{isShown && <ExportDialog onClose={() => setShown(false)} />}</Suspense>
    </>
  );
}
