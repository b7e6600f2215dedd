import type { ComponentProps, ReactNode } from 'react';
import type { PickedFile } from '../../worker/files.ts';
import { Button } from '../widgets/button.tsx';

export const CLASS_FILES = '.java,.class,.jar,.avsc';

/** Whether a savepoint is among them, or an archive that may hold one. */
export const holdsSavepoint = (files: readonly PickedFile[]): boolean =>
  files.some(({ path }) => /(^|\/)_metadata$|\.(zip|tar|tgz|tar\.gz)$/i.test(path));

async function filesUnder(entry: FileSystemEntry): Promise<PickedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: PickedFile[][] = [];
  // A reader gives about a hundred entries at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return found.flat();
    found.push(...(await Promise.all(entries.map(filesUnder))));
  }
}

export const carriesFiles = ({ dataTransfer }: { readonly dataTransfer: DataTransfer | null }): boolean =>
  dataTransfer?.types.includes('Files') ?? false;

/** Must be called within the drop event: the browser empties `transfer` after it. */
export async function droppedFiles(transfer: DataTransfer): Promise<PickedFile[]> {
  const found = Array.from(transfer.items, (item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry ? filesUnder(entry) : Promise.resolve(file ? [{ path: file.name, file }] : []);
  });
  return (await Promise.all(found)).flat();
}

/** Shows the browser's picker. Gives no files if it is dismissed. */
export function pickFiles({ folder = false, accept = '' } = {}): Promise<PickedFile[]> {
  const input = Object.assign(document.createElement('input'), {
    type: 'file',
    multiple: true,
    webkitdirectory: folder,
    accept,
  });
  return new Promise((resolve) => {
    input.addEventListener('cancel', () => resolve([]));
    input.addEventListener('change', () =>
      resolve(Array.from(input.files!, (file) => ({ path: file.webkitRelativePath || file.name, file }))),
    );
    input.click();
  });
}

/** The files and folders that were given, without what is in them. */
export function givenNames(files: readonly PickedFile[] = []): string[] {
  return [...new Set(files.map(({ path }) => path.split('/')[0]!))];
}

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
