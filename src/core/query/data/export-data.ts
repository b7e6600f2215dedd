import { InputError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import { rawReason, toJson, type ValueObject } from '../../model/value.ts';
import type { Problem } from '../../savepoint/part.ts';
import type { Savepoint } from '../../savepoint/savepoint.ts';
import { scanStates } from '../../savepoint/scan.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import { dumpLines } from '../dump.ts';
import type { EntryFilter } from '../filter/filter.ts';
import { narrowStates } from '../filter/narrow.ts';
import { portionsOf } from './portions.ts';
import { type Cell, type DataColumn, OTHER_COLUMN, RowMaker, type RowWriter } from './rows.ts';

export const DATA_FORMATS = ['jsonl', 'csv', 'parquet'] as const;
export type DataFormat = (typeof DATA_FORMATS)[number];

export interface DataOptions {
  readonly format: DataFormat;
  readonly filter: EntryFilter;
  readonly progress: Progress;
  readonly onProblem: (problem: Problem) => void;
}

/** The entries that pass the filter, as the pieces of a file. Text is to be written as UTF-8. */
export async function* exportData(
  savepoint: Savepoint,
  selected: readonly SelectedState[],
  { format, filter, progress, onProblem }: DataOptions,
): AsyncGenerator<string | Uint8Array> {
  if (format !== 'jsonl' && selected.length !== 1) {
    throw new InputError(
      `A ${format} file holds one state, but ${selected.length} are selected. Choose one with --operator and --state.`,
    );
  }
  const { states } = await narrowStates(savepoint, selected, filter, onProblem);
  if (format === 'jsonl') {
    yield* dumpLines(savepoint, states, progress, onProblem);
    return savepoint.files.verify(progress);
  }
  const { operator, state } = selected[0]!;
  const maker = new RowMaker(state);
  const writer =
    format === 'csv' ? csvWriter(maker.columns) : (await import('./parquet.ts')).parquetWriter(maker.columns);
  let reason: string | undefined;
  for await (const [{ view, codec }, batch] of scanStates(savepoint, states, {
    progress,
    label: 'Writing',
    onProblem,
  })) {
    for await (const portions of portionsOf(codec, batch, savepoint.decoding)) {
      reason ??= rawReason(portions.map(({ entry }) => entry as unknown as ValueObject));
      yield await writer.write(portions.flatMap((portion) => maker.rows(portion, view.subtask)));
      await progress.advance(0);
    }
  }
  await savepoint.files.verify(progress);
  yield await writer.finish();
  if (reason !== undefined) {
    const message = `Some values are raw, in their column or in ${OTHER_COLUMN}. ${reason}`;
    onProblem({ message, operator: operator.id, states: [state.name] });
  }
}

// Spreadsheets run a cell that starts with one of these, also after spaces and in their full-width forms.
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const NUMBER = /^-\d+(\.\d+)?(E[-+]?\d+)?$/i;
// Some locales split at semicolons, and some readers at tabs.
const NEEDS_QUOTES = /^$|[",;\t\r\n]|^\s|\s$/;

/** A null is nothing, and an empty text is a pair of quotes. */
export function csvCell(cell: Cell): string {
  if (typeof cell !== 'string') return cell === null ? '' : toJson(cell);
  const text = FORMULA.test(cell) && !NUMBER.test(cell) ? `'${cell}` : cell;
  return NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const line = (cells: readonly Cell[]): string => `${cells.map(csvCell).join(',')}\r\n`;

export function csvWriter(columns: readonly DataColumn[]): RowWriter {
  let header = line(columns.map(({ name }) => name));
  const write: RowWriter['write'] = (rows) => {
    const text = header + rows.map(line).join('');
    header = '';
    return Promise.resolve(text);
  };
  return { write, finish: () => write([]) };
}
