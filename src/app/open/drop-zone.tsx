import { type ReactNode, useState } from 'react';
import type { PickedFile } from '../../worker/files.ts';
import { showOpeningFailure } from './opening.ts';
import { carriesFiles, droppedFiles } from './picked-files.tsx';

interface DropZoneProps {
  readonly onFiles: (files: PickedFile[]) => void;
  readonly className: string;
  readonly children: ReactNode;
}

/** A part of the page that takes dropped files for a purpose of its own. It has `data-over` while they hover. */
export function DropZone({ onFiles, className, children }: DropZoneProps): ReactNode {
  const [isOver, setOver] = useState(false);
  return (
    <div
      className={className}
      data-over={isOver || undefined}
      onDragOver={(event) => {
        if (!carriesFiles(event)) return;
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(event) => {
        if (!carriesFiles(event)) return;
        event.preventDefault();
        setOver(false);
        droppedFiles(event.dataTransfer).then(onFiles, showOpeningFailure);
      }}
    >
      {children}
    </div>
  );
}
