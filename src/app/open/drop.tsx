import { FolderDown } from 'lucide-react';
import { type DragEvent as ReactDragEvent, type ReactNode, useEffect, useState } from 'react';
import type { PickedFile } from '../../worker/picked-file.ts';
import { useSavepoint } from '../store/savepoint.ts';
import { addFiles, openSource, setOpening } from './opening.ts';
import { droppedFiles } from './picked-files.ts';

const carriesFiles = ({ dataTransfer }: DragEvent | ReactDragEvent): boolean =>
  dataTransfer?.types.includes('Files') ?? false;

const showFailure = (error: Error): void => setOpening({ step: 'failed', error });

const OPENS_ANOTHER = /(^|\/)_metadata$|\.(zip|tar|tgz|tar\.gz)$/i;

async function takeDrop(pending: Promise<PickedFile[]>): Promise<void> {
  const { open } = useSavepoint.getState();
  if (!open) return void openSource(pending.then((files) => ({ files })));
  const files = await pending;
  if (!files.some(({ path }) => OPENS_ANOTHER.test(path))) {
    if ((await import('../what-if/slots.tsx')).takeDroppedFiles(files)) return;
    if (open.overview.problems.length > 0) return addFiles('files', files);
  }
  await openSource({ files });
}

/** Makes the whole window a place to drop files, but for the `DropZone`s in it. */
export function WindowDrop(): ReactNode {
  const [isOver, setOver] = useState(false);
  const open = useSavepoint((store) => store.open);
  useEffect(() => {
    const controller = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent, taken: boolean) => void): void =>
      window.addEventListener(
        type,
        (event) => {
          if (!carriesFiles(event)) return;
          handle(event, event.defaultPrevented);
          event.preventDefault();
        },
        { signal: controller.signal },
      );
    on('dragover', (_event, taken) => setOver(!taken));
    on('dragleave', (event) => event.relatedTarget === null && setOver(false));
    on('drop', (event, taken) => {
      setOver(false);
      if (!taken) takeDrop(droppedFiles(event.dataTransfer!)).catch(showFailure);
    });
    return () => controller.abort();
  }, []);
  if (!isOver) return null;
  return (
    <div className="window-drop">
      <span className="row">
        <FolderDown aria-hidden />
        {!open
          ? 'Drop to open'
          : open.overview.missingFiles.length > 0
            ? 'Drop the missing files, or another savepoint'
            : 'Drop another savepoint, or the new job’s classes'}
      </span>
    </div>
  );
}

interface DropZoneProps {
  readonly onFiles: (files: PickedFile[]) => void;
  readonly className?: string;
  readonly children: ReactNode;
}

/** A part of the page that takes dropped files for a purpose of its own. It has `data-over` while they hover. */
export function DropZone({ onFiles, className = 'drop-zone', children }: DropZoneProps): ReactNode {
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
        droppedFiles(event.dataTransfer).then(onFiles, showFailure);
      }}
    >
      {children}
    </div>
  );
}
