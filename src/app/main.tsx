import { QueryClientProvider } from '@tanstack/react-query';
import { lazy, type ReactNode, useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import './styles/tokens.css';
import './styles/base.css';
import './styles/widgets.css';
import './open/open.css';
import { queryClient } from './client/query-client.ts';
import { WindowDrop } from './open/window-drop.tsx';
import { OpeningDialog } from './open/opening-dialog.tsx';
import { useOpening } from './open/opening.ts';
import { Welcome } from './open/welcome.tsx';
import { useSavepoint } from './store/savepoint.ts';
import { Boundary } from './widgets/states.tsx';

const loadWorkspace = (): Promise<typeof import('./layout/workspace.tsx')> => import('./layout/workspace.tsx');
const Workspace = lazy(loadWorkspace);

// Its code arrives while the worker reads the files. If that fails, `lazy` shows the error.
useOpening.subscribe(() => void loadWorkspace().catch(() => {}));

function App(): ReactNode {
  const open = useSavepoint((store) => store.open);
  const name = open?.overview.name;
  useEffect(() => {
    document.title = name ? `${name} · Savepoint Explorer` : 'Savepoint Explorer';
  }, [name]);
  return (
    <QueryClientProvider client={queryClient}>
      <Boundary key={open?.id}>{open ? <Workspace /> : <Welcome />}</Boundary>
      <OpeningDialog />
      <WindowDrop />
    </QueryClientProvider>
  );
}

createRoot(document.getElementById('root')!).render(<App />);
