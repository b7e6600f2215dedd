import { FolderDown } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { PickedFile } from '../../worker/files.ts';
import { addFiles, openSource, showOpeningFailure } from '../open/opening.ts';
import { carriesFiles, droppedFiles, holdsSavepoint } from '../open/picked-files.tsx';
import { useSavepoint } from '../store/savepoint.ts';

async function takeDrop(pending: Promise<PickedFile[]>): Promise<void> {
  const { open } = useSavepoint.getState();
  if (!open) return void openSource(pending.then((files) => ({ files })));
  const files = await pending;
  if (!holdsSavepoint(files)) {
    if ((await import('../draft/given-files.ts')).takeDroppedFiles(files)) return;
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
      if (!taken) takeDrop(droppedFiles(event.dataTransfer!)).catch(showOpeningFailure);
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
            : 'Drop another savepoint, or the new job’s jar or classes'}
      </span>
    </div>
  );
}
