import { RotateCcw, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ColumnChange, SqlColumn, StateRef } from '../../core/api/types.ts';
import { editDraft, tellError, useDraft } from '../draft/draft.ts';
import { IconButton } from '../widgets/button.tsx';
import { CommitInput } from '../widgets/inputs.tsx';
import { Badge } from '../widgets/notice.tsx';
import { AddMember } from './add-member.tsx';
import { ResultRow, type Results } from './result-row.tsx';

interface ColumnsProps {
  readonly state: StateRef;
  readonly columns: readonly SqlColumn[];
  readonly resultsOf: (column: string) => Results;
}

export function ColumnTable({ state: { operator, name: state }, columns, resultsOf }: ColumnsProps): ReactNode {
  const { columns: all = [], plan } = useDraft();
  const own = all.filter((change) => change.operator === operator && change.state === state);
  const set = (column: string, change: Omit<ColumnChange, 'column'> | undefined): void => {
    // The states of an operator share its key.
    const isShared = (other: (typeof all)[number]): boolean => other.operator === operator && column.startsWith('key.');
    const others = all.filter((other) => other.column !== column || !(own.includes(other) || isShared(other)));
    const next = change ? [...others, { operator, state, column, ...change }] : others;
    editDraft({ kind: 'column', operator, state, column }, { columns: next }).catch(tellError);
  };
  const added = own.filter((change) => change.added).map(({ column }) => ({ column, depth: 0, type: undefined }));
  return (
    <section className="class-table" aria-label="SQL columns">
      <table className="table fixed fields">
        <thead>
          <tr>
            <th>SQL column</th>
            <th>Stored type</th>
            <th>New type</th>
            <th>
              <span className="visually-hidden">Actions</span>
            </th>
          </tr>
        </thead>
        {[...columns, ...added].map(({ column, depth, type: stored }) => {
          const results = resultsOf(column);
          const planned = results.steps[0] && plan.sql?.[results.steps[0].at[1] as number]?.type;
          const change = own.find((one) => one.column === column);
          const type = change ? change.type : (planned ?? stored!);
          const isAdded = stored === undefined;
          return (
            <tbody key={column} aria-label={column}>
              <tr data-changed={type !== stored || undefined}>
                <th scope="row">
                  <code className="still" style={{ marginLeft: 12 * depth }}>
                    {column}
                  </code>
                </th>
                <td>{isAdded ? <Badge>added</Badge> : <code className="muted">{stored}</code>}</td>
                <td>
                  {type === null ? (
                    <Badge>removed</Badge>
                  ) : (
                    <CommitInput
                      label={`Type of ${column}`}
                      value={type}
                      onCommit={(text) => set(column, text === stored ? undefined : { type: text, added: isAdded })}
                    />
                  )}
                </td>
                <td>
                  <IconButton
                    icon={type === null ? RotateCcw : Trash2}
                    label={type === null ? `Bring back ${column}` : `Remove ${column}`}
                    onClick={() => set(column, type === null || isAdded ? undefined : { type: null })}
                  />
                </td>
              </tr>
              <ResultRow {...results} />
            </tbody>
          );
        })}
      </table>
      <AddMember
        what="column"
        firstType="STRING"
        onAdd={async (column, type) => {
          set(column, { type: type!, added: columns.every((one) => one.column !== column) });
          return true;
        }}
      />
    </section>
  );
}
