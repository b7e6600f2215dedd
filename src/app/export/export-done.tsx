import type { ReactNode } from 'react';
import type { ExportSummary } from '../../core/migrate/export.ts';
import { CommandLine } from '../widgets/command-line.tsx';
import { formatSize, plural } from '../widgets/format.ts';
import { Notice } from '../widgets/notice.tsx';
import { Effects } from './effects.tsx';

export interface Exported extends ExportSummary {
  readonly name: string;
  readonly zip?: File;
}

const forShell = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function ExportDone({ name, zip, entries, files, bytes, effects }: Exported): ReactNode {
  const command = `flink run -s ${forShell(`/path/to/${name}`)} your-job.jar`;
  return (
    <>
      <Notice tone="good" title={zip ? `${name}.zip is ready.` : `Exported to ${name}.`}>
        Wrote and read back {plural(entries, 'entry', 'entries')}: {formatSize(bytes)} in {plural(files, 'file')}.
      </Notice>
      <p>
        {zip ? 'Unzip the download, copy the folder' : 'Copy the folder'} to storage that every node of the cluster can
        read, and restore it:
      </p>
      <CommandLine text={command} />
      <Effects effects={effects} isCounted />
    </>
  );
}
