import { FolderOpen, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ExportButton } from '../export/export-button.tsx';
import { closeSavepoint, openFiles } from '../open/opening.ts';
import { pickFiles } from '../open/picked-files.ts';
import { useOverview } from '../store/savepoint.ts';
import { DraftMessage } from '../what-if/draft-message.tsx';
import { TopBarVerdict } from '../what-if/top-bar-verdict.tsx';
import { UndoButtons } from '../what-if/undo-buttons.tsx';
import { IconButton } from '../widgets/button.tsx';
import { formatSize } from '../widgets/format.ts';
import { LAYOUT_LABELS } from './labels.ts';
import { Logo } from './logo.tsx';
import { ThemeButton } from './theme-button.tsx';

export function TopBar(): ReactNode {
  const { name, layouts, writtenBy, size, metadataPath } = useOverview();
  const facts = [...layouts.map((layout) => LAYOUT_LABELS[layout]), `Flink ${writtenBy}`, formatSize(size)];
  return (
    <header className="top-bar">
      <Logo />
      <h1 className="truncate" title={metadataPath}>
        {name}
      </h1>
      <span className="muted truncate top-facts">{facts.join(' · ')}</span>
      <span className="top-buttons">
        <IconButton
          icon={FolderOpen}
          label="Open another folder"
          onClick={() => void pickFiles({ folder: true }).then(openFiles)}
        />
        <IconButton icon={X} label="Close this savepoint" onClick={closeSavepoint} />
      </span>
      <span className="grow" />
      <TopBarVerdict />
      <UndoButtons />
      <ExportButton />
      <ThemeButton />
      <DraftMessage />
    </header>
  );
}
