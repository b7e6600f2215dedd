import { Download, X } from 'lucide-react';
import { type ComponentProps, type ReactNode, useEffect, useId, useState } from 'react';
import type { StateOverview, TableColumn } from '../../core/api/types.ts';
import { useCall } from '../client/hooks.ts';
import { keyGroupsText, useRowFilter } from '../store/filters.ts';
import { updateSelection } from '../store/selection.ts';
import { Button, IconButton } from '../widgets/button.tsx';
import { useTyped } from '../widgets/hooks.ts';
import { Notice } from '../widgets/notice.tsx';
import { onDemand } from '../widgets/states.tsx';
import './filter.css';

const DataDialog = onDemand(() => import('./data-dialog.tsx'));
const DeleteWhere = onDemand(() => import('./delete-where.tsx'));

const setMember = (name: string, value: string | undefined, replace = true): void =>
  updateSelection({ [name]: value, row: undefined }, { replace });

/** A condition that this state accepts. A list's columns are not those of its elements. */
function exampleOf({ kind }: StateOverview, columns: readonly TableColumn[]): string {
  if (kind === 'timer') return 'time < 2025-01-31T00:00:00Z';
  const fields = columns
    .filter(({ role }) => role !== 'place' && (kind !== 'list' || role !== 'value'))
    .toSorted((left, right) => Number(right.role === 'value') - Number(left.role === 'value'));
  const number = fields.find(({ dataType: { kind } }) => kind === 'integer' || kind === 'float' || kind === 'decimal');
  const text = fields.find(({ dataType }) => dataType.kind === 'string');
  const parts = [number && `${number.label} > 30`, text && `${text.label} contains "a"`].filter(Boolean);
  return parts.join(' and ') || 'value != null';
}

/** Above the table of values. */
export function FilterBar({ state }: { readonly state: StateOverview }): ReactNode {
  const filter = useRowFilter();
  const text = useTyped(filter?.text);
  const where = useTyped(filter?.where);
  const hasWhere = where.settled.trim() !== '';
  const { data: conditions, error } = useCall('checkConditions', [state, where.settled], { enabled: hasWhere });
  const columns = useCall('tableColumns', [state]).data ?? [];
  const [isExporting, setExporting] = useState(false);
  const errorId = useId();
  useEffect(() => {
    if (text.settled !== (filter?.text ?? '')) setMember('text', text.settled || undefined);
  }, [text.settled, filter?.text]);
  useEffect(() => {
    const next = hasWhere ? where.settled : undefined;
    if ((conditions || !hasWhere) && next !== filter?.where) setMember('where', next);
  }, [where.settled, hasWhere, conditions, filter?.where]);
  const chips = Object.entries({
    key: filter?.key !== undefined && `key ${filter.key}`,
    subtask: filter?.subtask !== undefined && `subtask ${filter.subtask}`,
    groups: filter?.keyGroups && keyGroupsText(filter.keyGroups),
  }).filter(([, label]) => label);
  const inputProps = ({ typed, type, settle }: ReturnType<typeof useTyped>): ComponentProps<'input'> => ({
    type: 'search',
    spellCheck: false,
    value: typed,
    onChange: (event) => type(event.target.value),
    onKeyDown: (event) => event.key === 'Enter' && settle(),
  });
  // A plan deletes by conditions alone, so with any other filter it would delete more than the table shows.
  const isDeletable = conditions && where.settled === filter?.where && !filter.text && chips.length === 0;
  return (
    <>
      <div className="toolbar filter-bar">
        <input {...inputProps(text)} className="filter-text" aria-label="Search text" placeholder="Search text" />
        <input
          {...inputProps(where)}
          className="mono filter-where"
          aria-label="Condition"
          aria-invalid={error !== null}
          aria-describedby={error ? errorId : undefined}
          placeholder={`Condition: ${exampleOf(state, columns)}`}
        />
        <IconButton icon={Download} label="Export data" onClick={() => setExporting(true)} />
      </div>
      {(chips.length > 0 || isDeletable) && (
        <div className="toolbar filter-bar">
          {chips.map(([member, label]) => (
            <Button
              key={member}
              aria-label={`Remove the filter ${label}`}
              onClick={() => setMember(member, undefined, false)}
            >
              <span className="truncate">{label}</span> <X aria-hidden />
            </Button>
          ))}
          {isDeletable && <DeleteWhere state={state} where={conditions} />}
        </div>
      )}
      <div id={errorId} role="status">
        {error && where.settled !== filter?.where && (
          <Notice banner tone="warning" title="Not applied.">
            {error.message}
          </Notice>
        )}
      </div>
      {isExporting && <DataDialog state={state} filter={filter} onClose={() => setExporting(false)} />}
    </>
  );
}
