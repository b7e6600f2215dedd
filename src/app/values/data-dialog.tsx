import { type ReactNode, useState } from 'react';
import { formatSize } from '../../core/api/amounts.ts';
import type { DataFormat, RowsRef } from '../../core/api/types.ts';
import { useTask } from '../client/hooks.ts';
import { ProblemList } from '../open/problem-list.tsx';
import { Button } from '../widgets/button.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { stateLabel } from '../widgets/labels.tsx';
import { Notice } from '../widgets/notice.tsx';
import { download } from '../widgets/outputs.tsx';
import { Failed, ProgressBar } from '../widgets/states.tsx';

const FORMATS: readonly (readonly [DataFormat, name: string, about: string])[] = [
  ['jsonl', 'JSON Lines', 'An entry a line, nested and exact.'],
  ['csv', 'CSV', 'A column for each field. Text that a spreadsheet would run as a formula gets a leading apostrophe.'],
  ['parquet', 'Parquet', 'A typed column for each field, compressed. For DuckDB, pandas or Spark.'],
];

export default function DataDialog({ state, filter, onClose }: RowsRef & { readonly onClose: () => void }): ReactNode {
  const [format, setFormat] = useState<DataFormat>('jsonl');
  const [savedAs, setSavedAs] = useState<string>();
  const task = useTask('exportData');
  async function save(): Promise<void> {
    const name = `${stateLabel(state)}${filter ? '-filtered' : ''}.${format}`;
    setSavedAs(name);
    const result = await task.run({ state, filter }, format);
    if (result) download(name, result.file);
  }
  const footer = task.isRunning ? (
    <ProgressBar progress={task.progress} label="Writing" onCancel={task.cancel} />
  ) : (
    <>
      <Button onClick={onClose}>Close</Button>
      <Button variant="primary" data-autofocus onClick={() => void save()}>
        Download
      </Button>
    </>
  );
  return (
    <Dialog title="Export data" onClose={onClose} footer={footer}>
      <p>
        {filter ? 'The entries that pass the filter, of ' : 'All entries of '}
        <code>{stateLabel(state)}</code>, as they are stored.
      </p>
      <fieldset className="stack data-formats" aria-label="Format" disabled={task.isRunning}>
        {FORMATS.map(([id, name, about]) => (
          <label key={id}>
            <input type="radio" name="format" checked={id === format} onChange={() => setFormat(id)} />
            <strong>{name}</strong>
            <span className="muted">{about}</span>
          </label>
        ))}
      </fieldset>
      {task.error && <Failed error={task.error} title="Nothing was saved." />}
      {task.wasCancelled && <Notice>Cancelled. Nothing was saved.</Notice>}
      {task.data && (
        <Notice tone={task.data.problems.length > 0 ? 'warning' : 'good'}>
          <code>{savedAs}</code>, {formatSize(task.data.file.size)}, is in your downloads.
        </Notice>
      )}
      <ProblemList problems={task.data?.problems ?? []} />
    </Dialog>
  );
}
