import { lazy, type ReactNode, Suspense } from 'react';
import { create } from 'zustand';
import { Button } from '../widgets/button.tsx';

const ExportDialog = lazy(() => import('./export-dialog.tsx'));

const useExporting = create(() => false);

export const showExport = (isShown = true): void => useExporting.setState(isShown, true);

export function ExportButton(): ReactNode {
  const isShown = useExporting();
  return (
    <>
      <Button variant="primary" onClick={() => showExport()}>
        Export
      </Button>
      <Suspense>{isShown && <ExportDialog onClose={() => showExport(false)} />}</Suspense>
    </>
  );
}
