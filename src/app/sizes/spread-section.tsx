import { type ReactNode, useState } from 'react';
import { formatSize, plural } from '../../core/api/amounts.ts';
import type { Amount, EntryFilter, Spread, StateSizes } from '../../core/api/types.ts';
import { keyGroupsText, showEntries } from '../store/filters.ts';
import { Button } from '../widgets/button.tsx';
import { type Bar, Bars } from './bars.tsx';

const MOST_SUBTASKS = 128;

export function entriesText({ entries, hasUncounted }: Amount): string {
  const count = plural(entries, 'entry', 'entries');
  return !hasUncounted ? count : entries > 0 ? `at least ${count}` : 'an unknown number of entries';
}

const amountText = (amount: Amount): string => `${formatSize(amount.bytes)}, ${entriesText(amount)}`;

/** `spread` is that of all `states` together. A bar leads to the state that has most in it. */
export function SpreadSection({
  spread,
  states,
}: {
  readonly spread: Spread;
  readonly states: readonly StateSizes[];
}): ReactNode {
  const [measure, setMeasure] = useState<'entries' | 'bytes'>('bytes');
  function open(filter: EntryFilter): void {
    const { subtask, keyGroups } = filter;
    const heldBy = ({ spread: own }: StateSizes): number =>
      (keyGroups
        ? own.keyGroups.findLast(({ first }) => first <= keyGroups.first)
        : own.subtasks.find((one) => one.subtask === subtask))?.[measure] ?? 0;
    showEntries(states.toSorted((left, right) => heldBy(right) - heldBy(left))[0]!, filter);
  }
  const bar = (name: string, amount: Amount, filter: EntryFilter): Bar => ({
    name,
    value: amount[measure],
    detail: amountText(amount),
    onOpen: () => open(filter),
  });
  const isCut = spread.subtasks.length > MOST_SUBTASKS;
  const subtasks = isCut
    ? spread.subtasks.toSorted((left, right) => right[measure] - left[measure]).slice(0, MOST_SUBTASKS)
    : spread.subtasks;
  const [heaviest] = spread.heaviest;
  return (
    <section>
      <div className="row">
        <h3 className="grow">
          By subtask{isCut && ` (the ${MOST_SUBTASKS} largest)`}
          {heaviest && ' and key group'}
        </h3>
        <select
          aria-label="Measure"
          value={measure}
          onChange={(event) => setMeasure(event.target.value as 'entries' | 'bytes')}
        >
          <option value="bytes">Bytes</option>
          <option value="entries">Entries</option>
        </select>
      </div>
      <div className="charts">
        <Bars
          label="Subtasks"
          bars={subtasks.map((one) => bar(`subtask ${one.subtask}`, one, { subtask: one.subtask }))}
        />
        <Bars
          label="Key groups"
          bars={spread.keyGroups.map((range) => bar(keyGroupsText(range), range, { keyGroups: range }))}
        />
      </div>
      {heaviest && (
        <p className="muted">
          The heaviest is{' '}
          <Button variant="link" onClick={() => open({ keyGroups: { first: heaviest.keyGroup, count: 1 } })}>
            key group {heaviest.keyGroup}
          </Button>
          : {amountText(heaviest)}, which is {spread.skew.toFixed(1)} times the mean size.
        </p>
      )}
    </section>
  );
}
