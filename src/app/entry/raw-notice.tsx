import type { ReactNode } from 'react';
import { DropZone } from '../open/drop-zone.tsx';
import { addFiles } from '../open/opening.ts';
import { pickFiles } from '../open/picked-files.ts';
import { Button } from '../widgets/button.tsx';
import { Notice } from '../widgets/notice.tsx';

/** Says why a part is raw. Where the classes that wrote it would help, it takes them. */
export function RawNotice({ reason }: { readonly reason: string }): ReactNode {
  const add = (folder: boolean): void =>
    void pickFiles({ folder, accept: folder ? '' : '.jar,.java,.class,.avsc' }).then((files) =>
      addFiles('classes', files),
    );
  if (!/class is needed/.test(reason))
    return (
      <Notice banner tone="warning" title="Shown raw.">
        {reason}
      </Notice>
    );
  return (
    <DropZone className="raw-drop" onFiles={(files) => addFiles('classes', files)}>
      <Notice banner tone="warning" title="Shown raw.">
        {reason} Drop the jar or the sources that wrote the savepoint here.
        <span className="row">
          <Button onClick={() => add(false)}>Choose files</Button>
          <Button onClick={() => add(true)}>Choose a folder</Button>
        </span>
      </Notice>
    </DropZone>
  );
}
