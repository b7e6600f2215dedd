import { type ReactNode, useId, useState } from 'react';
import type { Comparison, Deletion } from '../../core/api/types.ts';
import { useCall } from '../client/hooks.ts';
import { TIME_HINT, typedValue, VALUE_HINT } from '../draft/typed-value.ts';
import { useRowFilter } from '../store/filters.ts';
import { useSelectedRow } from '../store/selection.ts';
import { StepDialog } from '../what-if/step-dialog.tsx';
import { Choice, Field } from '../widgets/inputs.tsx';
import { Answer } from '../widgets/states.tsx';
import type { RepairProps } from './simple-repairs.tsx';

/** Of those with one value. The filter bar takes all conditions, and deletes by them too. */
type Is = Exclude<Comparison['is'], 'in'>;

const COMPARISONS: Readonly<Record<Is, string>> = {
  '=': 'is',
  '!=': 'is not',
  '<': 'is less than',
  '<=': 'is at most',
  '>': 'is more than',
  '>=': 'is at least',
  contains: 'contains',
  'starts-with': 'starts with',
};

export function DeleteEntries({ state, rule, dialog }: RepairProps): ReactNode {
  const listId = useId();
  const hasTtl = useCall('stateTraits', [state]).data?.hasTtl;
  const columns = useCall('tableColumns', [state]).data?.filter(({ role }) => role !== 'place');
  const [by, setBy] = useState<'key' | 'condition' | 'age'>(state.keyType ? 'key' : 'condition');
  const [field, setField] = useState('');
  const [is, setIs] = useState<Is>('=');
  const [text, setText] = useState('');
  const value = typedValue(text.trim());
  const deletions: Record<typeof by, Deletion> = {
    key: { key: value },
    condition: { where: [{ field: field.trim(), is, value }] },
    age: { lastAccessBefore: value },
  };
  const isFilled = text.trim() !== '' && (by !== 'condition' || field.trim() !== '');
  const options = {
    ...(state.keyType && { key: 'Their key' }),
    condition: 'A condition on a field',
    ...(hasTtl && { age: 'Their last access, as TTL records it' }),
  };
  const label = { key: 'Key', condition: 'Value', age: 'Last accessed before' }[by];
  return (
    <StepDialog
      {...dialog}
      patch={isFilled ? { states: [{ ...rule, delete: [deletions[by]] }] } : undefined}
      from={{ state, row: 0 }}
    >
      <Choice
        label="Choose them by"
        value={by}
        options={options}
        onChange={(chosen) => {
          setBy(chosen);
          setText('');
        }}
      />
      <div className="form-row">
        {by === 'condition' && (
          <>
            <Field label="Field" list={listId} value={field} onChange={setField} />
            <Choice label="Comparison" value={is} options={COMPARISONS} onChange={setIs} />
          </>
        )}
        <Field data-autofocus label={label} value={text} onChange={setText} />
      </div>
      <p className="muted">{by === 'age' ? TIME_HINT : VALUE_HINT}</p>
      {by === 'key' && (
        <p className="muted">
          The key’s other states and its timers stay. To remove those too, choose Delete a key from the operator.
        </p>
      )}
      <datalist id={listId}>
        {columns?.map((column, index) => (
          <option key={index} value={column.label} />
        ))}
      </datalist>
    </StepDialog>
  );
}

export function CorrectValue({ state, rule, dialog }: RepairProps): ReactNode {
  const entry = { state, filter: useRowFilter(), row: useSelectedRow() };
  const found = useCall('correctable', [entry]);
  const [chosen, setChosen] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const stored = found.data?.fields.find(({ field }) => field === chosen) ?? found.data?.fields[0];
  const isChanged = stored && typed !== undefined && typed.trim() !== '' && typed !== stored.text;
  const correction = isChanged && {
    ...found.data!.name,
    ...(stored.field && { field: stored.field }),
    value: typedValue(typed.trim()),
  };
  return (
    <StepDialog {...dialog} patch={correction ? { states: [{ ...rule, set: [correction] }] } : undefined} from={entry}>
      <Answer of={found}>
        {({ label, fields }) => (
          <>
            <p>
              Entry <code>{label}</code>
            </p>
            <div className="form-row">
              <Choice
                label="Field"
                value={stored!.field}
                options={Object.fromEntries(fields.map(({ field }) => [field, field || 'The whole value']))}
                onChange={(field) => {
                  setChosen(field);
                  setTyped(undefined);
                }}
              />
              <Field label="New value" hint={VALUE_HINT} value={typed ?? stored!.text} onChange={setTyped} />
            </div>
          </>
        )}
      </Answer>
    </StepDialog>
  );
}

export function DeleteKey({ rule, dialog }: RepairProps): ReactNode {
  const [text, setText] = useState('');
  const key = text.trim();
  const patch = key === '' ? undefined : { operators: [{ from: rule.operator, delete: [{ key: typedValue(key) }] }] };
  return (
    <StepDialog {...dialog} patch={patch}>
      <p>The key leaves every state and timer of the operator, so the job meets it again as a new one.</p>
      <Field data-autofocus label="Key" hint={VALUE_HINT} value={text} onChange={setText} />
    </StepDialog>
  );
}
