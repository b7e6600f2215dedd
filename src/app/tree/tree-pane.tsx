import { Search, Tags } from 'lucide-react';
import { type ReactNode, useDeferredValue, useEffect, useMemo, useRef, useState } from 'react';
import { formatCount, plural } from '../../core/api/amounts.ts';
import { quotesId, setTreeFilter, useTreeFilter } from '../store/filters.ts';
import { useOverview, useSavepoint } from '../store/savepoint.ts';
import { selectOperator } from '../store/selection.ts';
import { Button, IconButton } from '../widgets/button.tsx';
import { Empty } from '../widgets/states.tsx';
import { StateTree } from './state-tree.tsx';
import { filterTree } from './tree-model.ts';
import { UidDialog, useOperatorSearch } from './uid-dialog.tsx';
import './tree.css';

export function TreePane(): ReactNode {
  const { operators } = useOverview();
  const uids = useSavepoint((store) => store.uids);
  const text = useTreeFilter();
  const [isNaming, setNaming] = useState(false);
  const filter = useDeferredValue(text);
  const search = useOperatorSearch(filter);
  const listed = useMemo(
    () => filterTree(operators, uids, filter, new Set(search?.found)),
    [operators, uids, filter, search],
  );
  const unnamed = operators.filter(({ id, uid, name, size }) => size > 0 && (uid ?? uids[id] ?? name) === null).length;

  const quoted = operators.find(({ id }) => quotesId(filter, id))?.id;
  useEffect(() => {
    if (quoted !== undefined) selectOperator(quoted, { view: 'overview' });
  }, [quoted]);

  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function focusOnSlash(event: KeyboardEvent): void {
      if (
        event.key !== '/' ||
        (event.composedPath()[0] as Element).closest('input, textarea, select, dialog, [contenteditable]')
      )
        return;
      event.preventDefault();
      input.current?.focus();
      input.current?.select();
    }
    addEventListener('keydown', focusOnSlash, true);
    return () => removeEventListener('keydown', focusOnSlash, true);
  }, []);

  return (
    <nav className="pane tree-pane" aria-label="Operators and states">
      <div className="toolbar">
        <label className="search grow">
          <Search aria-hidden />
          <input
            ref={input}
            type="search"
            aria-label="Filter operators and states"
            placeholder="Name, uid, hash or error"
            spellCheck={false}
            value={text}
            onChange={(event) => setTreeFilter(event.target.value)}
            onKeyDown={(event) => event.key === 'Enter' && listed[0] && selectOperator(listed[0].operator.id)}
          />
          {text === '' && <kbd aria-hidden>/</kbd>}
        </label>
        <IconButton icon={Tags} label="Name operators by their uids" onClick={() => setNaming(true)} />
      </div>
      {listed.length === 0 && filter !== '' ? (
        <Empty title="Nothing matches">
          {search?.strangers[0] ? (
            <>
              This savepoint has no operator <code className="hash">{search.strangers[0]}</code>.
            </>
          ) : (
            'A uid must be given whole, since only its hash is stored.'
          )}
        </Empty>
      ) : (
        <StateTree key={filter === '' ? 'all' : 'filtered'} listed={listed} />
      )}
      {filter !== '' && (
        <div className="status-bar">
          <span className="truncate grow">
            {formatCount(listed.length)} of {plural(operators.length, 'operator')}
          </span>
          <Button onClick={() => setTreeFilter('')}>Show all</Button>
        </div>
      )}
      {unnamed > 0 && (
        <div className="status-bar">
          <span className="truncate grow">{plural(unnamed, 'unnamed operator')}</span>
          <Button onClick={() => setNaming(true)}>Paste uids</Button>
        </div>
      )}
      {isNaming && <UidDialog onClose={() => setNaming(false)} />}
    </nav>
  );
}
