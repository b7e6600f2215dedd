import type { ReactNode } from 'react';
import type { PickedFile } from '../../worker/picked-file.ts';
import { DropZone } from '../open/drop-zone.tsx';
import { addFiles } from '../open/opening.ts';
import { PickButton } from '../open/pick-button.tsx';
import { CLASS_FILES } from '../open/picked-files.ts';
import { Notice } from '../widgets/notice.tsx';

const addOldClasses = (files: readonly PickedFile[]): void => addFiles('classes', files);

/** Says why a part is raw. Where the classes that wrote it would help, it takes them. */
export function RawNotice({ reason }: { readonly reason: string }): ReactNode {
  if (!/class is needed/.test(reason))
    return (
      <Notice banner tone="warning" title="Shown raw.">
        {reason}
      </Notice>
    );
  return (
    <DropZone className="raw-drop" onFiles={addOldClasses}>
      <Notice banner tone="warning" title="Shown raw.">
        {reason} Drop the jar or the sources that wrote the savepoint here.
        <span className="row">
          <PickButton accept={CLASS_FILES} onFiles={addOldClasses} />
          <PickButton folder onFiles={addOldClasses} />
        </span>
      </Notice>
    </DropZone>
  );
}
