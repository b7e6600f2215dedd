import { FileUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { takeNewJob } from '../draft/given-files.ts';
import { CLASS_FILES, PickButton } from '../open/picked-files.tsx';
import { updateSelection, useSelection } from '../store/selection.ts';
import { Button } from '../widgets/button.tsx';

export const useShowsSource = (): boolean => useSelection(({ mode }) => mode === 'source');

/** Switches between the view's own contents, named by `label`, and the editor. */
export function ModeBar({ label, children }: { readonly label: string; readonly children?: ReactNode }): ReactNode {
  const showsSource = useShowsSource();
  return (
    <div className="toolbar">
      <span className="segments" role="group" aria-label="Show">
        <Button variant="quiet" aria-pressed={!showsSource} onClick={() => updateSelection({ mode: undefined })}>
          {label}
        </Button>
        <Button variant="quiet" aria-pressed={showsSource} onClick={() => updateSelection({ mode: 'source' })}>
          Source
        </Button>
      </span>
      <span className="grow" />
      {children ?? (
        <PickButton variant="quiet" icon={FileUp} accept={CLASS_FILES} onFiles={takeNewJob}>
          Use a jar or classes…
        </PickButton>
      )}
    </div>
  );
}
