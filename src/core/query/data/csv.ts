import { toJson } from '../../model/value.ts';
import type { Cell, DataColumn, RowWriter } from './rows.ts';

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
