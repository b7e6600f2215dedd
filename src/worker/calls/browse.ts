import type { Progress } from '../../core/io/progress.ts';
import { type EntryDetail, entryDetail, type ValueNode, valueTree } from '../../core/query/entry-detail.ts';
import { type OperatorSearch, searchOperators } from '../../core/query/operator-search.ts';
import { findState, type StateRef } from '../../core/query/overview.ts';
import type { RowCount } from '../../core/query/paging.ts';
import { type SchemaGroup, schemaGroups } from '../../core/query/snapshot-tree.ts';
import { type TableColumn, tableColumns, type TableRow, tableRow } from '../../core/query/table.ts';
import type { State } from '../../core/savepoint/savepoint.ts';
import { viewProtobuf } from '../../core/families/basic/protobuf.ts';
import type { WorkerProgress } from '../jobs.ts';
import { type EntryRef, locateEntry, pagerOf, type RowsRef } from '../pagers.ts';
import { currentSavepoint } from '../session.ts';

export interface BrowsedEntry extends EntryDetail {
  readonly subtask: number;
  readonly isLast: boolean;
}

/** Each page of rows needs them, and a state may have thousands of subtasks. */
const knownColumns = new WeakMap<State, TableColumn[]>();

async function columnsOf(state: State): Promise<TableColumn[]> {
  const { decoding } = currentSavepoint();
  if (!knownColumns.has(state)) knownColumns.set(state, tableColumns(state, decoding));
  return knownColumns.get(state)!;
}

export const browseCalls = {
  searchOperators(_progress: Progress, text: string): OperatorSearch {
    return searchOperators(currentSavepoint().operators, text);
  },

  tableColumns(_progress: Progress, state: StateRef): Promise<TableColumn[]> {
    return columnsOf(findState(currentSavepoint(), state).state);
  },

  serializers(_progress: Progress, state: StateRef): SchemaGroup[] {
    return schemaGroups(findState(currentSavepoint(), state).state);
  },

  /** Stops once it knows of `enough`. */
  countRows(progress: WorkerProgress<RowCount>, rows: RowsRef, enough?: number): Promise<RowCount> {
    const pager = pagerOf(rows);
    progress.publish(() => pager.counted);
    return pager.count(progress, enough);
  },

  async tableRows(progress: Progress, rows: RowsRef, start: number, end: number): Promise<TableRow[]> {
    const pager = pagerOf(rows);
    const { decoding } = currentSavepoint();
    const columns = await columnsOf(pager.selected.state);
    const page: TableRow[] = [];
    for (const entry of await pager.read(progress, start, end)) {
      page.push(tableRow(entry, columns, decoding));
      await progress.advance(0);
    }
    return page;
  },

  /** Gives null for bytes that are no message. */
  protobufTree(_progress: Progress, bytes: Uint8Array): readonly ValueNode[] | null {
    const message = viewProtobuf(bytes);
    return message ? valueTree('message', message).children! : null;
  },

  /** Gives null past the last row. */
  async entryDetail(progress: Progress, ref: EntryRef, items?: number): Promise<BrowsedEntry | null> {
    const pager = pagerOf(ref);
    if ((await pager.count(progress, ref.row + 1)).rows <= ref.row) return null;
    const entry = await locateEntry(progress, ref);
    const detail = entryDetail(entry, currentSavepoint().decoding, items);
    const { rows, complete } = pager.counted;
    return { ...detail, subtask: entry.view.subtask, isLast: complete && ref.row === rows - 1 };
  },
};
