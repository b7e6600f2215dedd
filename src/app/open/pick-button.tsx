import type { ComponentProps, ReactNode } from 'react';
import type { PickedFile } from '../../worker/picked-file.ts';
import { Button } from '../widgets/button.tsx';
import { pickFiles } from './picked-files.ts';

interface PickProps extends ComponentProps<typeof Button> {
  readonly folder?: boolean;
  readonly accept?: string;
  /** Given no files if the picker is dismissed. */
  readonly onFiles: (files: PickedFile[]) => void;
}

/** Shows the browser's picker, for files or for a folder. */
export function PickButton({ folder = false, accept = '', onFiles, children, ...rest }: PickProps): ReactNode {
  return (
    <Button {...rest} onClick={() => void pickFiles({ folder, accept }).then(onFiles)}>
      {children ?? (folder ? 'Choose a folder' : 'Choose files')}
    </Button>
  );
}
