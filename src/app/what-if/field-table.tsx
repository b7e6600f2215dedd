import { KeyRound, Plus, RotateCcw, Trash2 } from 'lucide-react';
import { type FormEvent, type ReactNode, useRef, useState } from 'react';
import type { ClassEdit } from '../../core/evolution/draft/edit-class.ts';
import type { ClassSheet, SheetRow } from '../../core/evolution/draft/sheets.ts';
import type { PlanStep } from '../../core/evolution/draft/steps.ts';
import { Button, IconButton } from '../widgets/button.tsx';
import { Badge } from '../widgets/notice.tsx';
import { editDraft } from './draft.ts';
import { CommitInput } from './inputs.tsx';
import { StepChips } from './lines.tsx';
import { type Statement, Statements } from './outcomes.tsx';

export const TYPE_LIST = 'java-types';
const COMMON_TYPES = `boolean byte short int long float double char String Boolean Integer Long Double BigDecimal
  BigInteger Instant LocalDate LocalDateTime byte[] List<String> Map<String,String>`.split(/\s+/);

export function TypeList({ sheets }: { readonly sheets: readonly ClassSheet[] }): ReactNode {
  const types = new Set([...COMMON_TYPES, ...sheets.map(({ name }) => name.replace(/.*\./, '').replaceAll('$', '.'))]);
  return (
    <datalist id={TYPE_LIST}>
      {[...types].map((type) => (
        <option key={type} value={type} />
      ))}
    </datalist>
  );
}

/** What is said of one field. */
export interface Results {
  readonly flink: readonly Statement[];
  readonly exports: readonly Statement[];
  readonly steps: readonly PlanStep[];
}

/** Stands under the row of its field, in a table of four columns. */
export function ResultRow({ flink, exports, steps }: Results): ReactNode {
  if (flink.length + exports.length + steps.length === 0) return null;
  // A mend is a step of an export, so it stands on that side.
  const [first, ...rest] = exports;
  const mends = [...flink.flatMap((one) => one.mends), ...(first?.mends ?? [])];
  return (
    <tr className="results">
      <td colSpan={4}>
        <dl>
          {flink.length > 0 && (
            <div>
              <dt>Flink</dt>
              <dd>
                <Statements statements={first ? flink.map((one) => ({ ...one, mends: [] })) : flink} />
              </dd>
            </div>
          )}
          {exports.length + steps.length > 0 && (
            <div>
              <dt>Export</dt>
              <dd>
                <Statements statements={first ? [{ ...first, mends }, ...rest] : []} />
                <StepChips steps={steps} />
              </dd>
            </div>
          )}
        </dl>
      </td>
    </tr>
  );
}

interface RowProps {
  readonly row: SheetRow;
  readonly isEnum: boolean;
  /** Absent where the class cannot be edited. */
  readonly edit: ((edit: ClassEdit) => Promise<void>) | undefined;
  readonly press: (edit: ClassEdit) => void;
}

function FieldRow({ row: { name: member, storedType, newType }, isEnum, edit, press }: RowProps): ReactNode {
  const isRemoved = newType === undefined;
  const canEdit = edit && !isRemoved;
  const change = isRemoved ? 'removed' : storedType === undefined ? 'added' : undefined;
  return (
    <tr data-changed={storedType !== newType || undefined}>
      <th scope="row">
        {canEdit ? (
          <CommitInput
            label={`Name of ${member}`}
            value={member}
            onCommit={(to) => edit({ action: 'rename', member, to })}
          />
        ) : (
          <code className="still">{isRemoved ? <s>{member}</s> : member}</code>
        )}
      </th>
      <td>{change === 'added' ? <Badge>added</Badge> : <code className="muted">{storedType}</code>}</td>
      <td>
        {isRemoved ? (
          <Badge>removed</Badge>
        ) : canEdit && !isEnum ? (
          <CommitInput
            label={`Type of ${member}`}
            list={TYPE_LIST}
            value={newType}
            onCommit={(type) => edit({ action: 'retype', member, type })}
          />
        ) : (
          <code className="still">{newType}</code>
        )}
      </td>
      <td>
        {edit && (
          <IconButton
            icon={isRemoved ? RotateCcw : Trash2}
            label={isRemoved ? `Bring back ${member}` : `Remove ${member}`}
            onClick={() =>
              press(isRemoved ? { action: 'add', member, type: storedType || undefined } : { action: 'remove', member })
            }
          />
        )}
      </td>
    </tr>
  );
}

interface AddProps {
  readonly what: string;
  /** Absent where a member has no type. */
  readonly firstType: string | undefined;
  readonly onAdd: (member: string, type: string | undefined) => Promise<boolean>;
}

export function AddMember({ what, firstType, onAdd }: AddProps): ReactNode {
  const [member, setMember] = useState('');
  const [type, setType] = useState(firstType);
  const first = useRef<HTMLInputElement>(null);
  async function submit(event: FormEvent): Promise<void> {
    event.preventDefault();
    if (!(await onAdd(member.trim(), type?.trim()))) return;
    setMember('');
    first.current?.focus();
  }
  const plain = { className: 'mono', spellCheck: false, required: true, autoComplete: 'off' };
  return (
    <form className="row add-member" onSubmit={(event) => void submit(event)}>
      <input
        {...plain}
        ref={first}
        aria-label={`Name of a new ${what}`}
        placeholder={`new ${what}`}
        value={member}
        onChange={({ target }) => setMember(target.value)}
      />
      {type !== undefined && (
        <input
          {...plain}
          aria-label={`Type of a new ${what}`}
          list={what === 'field' ? TYPE_LIST : undefined}
          value={type}
          onChange={({ target }) => setType(target.value)}
        />
      )}
      <Button type="submit" icon={Plus}>
        Add
      </Button>
    </form>
  );
}

interface TableProps {
  readonly sheet: ClassSheet;
  /** The classes were given as files. */
  readonly isGiven: boolean;
  readonly resultsOf: (member: string) => Results;
  /** Those about the class as a whole. */
  readonly steps: readonly PlanStep[];
}

export function FieldTable({ sheet, isGiven, resultsOf, steps }: TableProps): ReactNode {
  const { stored, name, kind, refusal, rows, isGone } = sheet;
  const [fault, setFault] = useState<string>();
  const isEnum = kind === 'enum';
  const edit = (change: ClassEdit): Promise<void> => {
    setFault(undefined);
    return editDraft({ kind: 'member', stored, edit: change });
  };
  const press = (change: ClassEdit): Promise<boolean> =>
    edit(change).then(
      () => true,
      ({ message }: Error) => {
        setFault(message);
        return false;
      },
    );
  const isEditable = !isGiven && refusal === undefined;
  return (
    <section className="sheet" aria-label={stored}>
      <header>
        <Badge>{kind}</Badge>
        {refusal === undefined ? (
          <CommitInput
            label={`Name of the class ${stored}`}
            value={name}
            onCommit={(to) => editDraft({ kind: 'rename-class', stored, to })}
          />
        ) : (
          <code className="still">{name}</code>
        )}
        {name !== stored && <span className="muted truncate">was {stored}</span>}
        {isGone && <Badge tone="bad">not in the new job</Badge>}
      </header>
      {refusal !== undefined && (
        <p className="row muted refusal">
          <KeyRound aria-hidden />
          This class cannot be changed. {refusal}
        </p>
      )}
      <StepChips steps={steps} />
      <table className="table fields">
        <thead>
          <tr>
            <th>{isEnum ? 'Constant' : 'Field'}</th>
            <th>{isEnum ? <span className="visually-hidden">Stored</span> : 'Stored type'}</th>
            <th>{isEnum ? <span className="visually-hidden">New</span> : 'New type'}</th>
            <th>
              <span className="visually-hidden">Actions</span>
            </th>
          </tr>
        </thead>
        {rows.map((row) => (
          <tbody key={row.name} aria-label={row.name}>
            <FieldRow
              row={row}
              isEnum={isEnum}
              edit={isEditable ? edit : undefined}
              press={(change) => void press(change)}
            />
            <ResultRow {...resultsOf(row.name)} />
          </tbody>
        ))}
      </table>
      {isEditable && (
        <AddMember
          what={isEnum ? 'constant' : 'field'}
          firstType={isEnum ? undefined : 'String'}
          onAdd={(member, type) => press({ action: 'add', member, type })}
        />
      )}
      {fault && (
        <p role="alert" className="fault">
          {fault}
        </p>
      )}
    </section>
  );
}
