import type { Job } from '../../core/io/progress.ts';
import { settle } from '../../core/io/pending.ts';
import { type EntryDetail, entryDetail, type ValueNode, valueTree } from '../../core/query/entry-detail.ts';
import { type OperatorSearch, searchOperators } from '../../core/query/operator-search.ts';
import { findState, type StateRef } from '../../core/query/overview.ts';
import type { RowCount } from '../../core/query/paging.ts';
import { type SchemaVariant, schemaVariants } from '../../core/query/snapshot-tree.ts';
import { type TableColumn, tableColumns, type TableRow, tableRow } from '../../core/query/table.ts';
import type { State } from '../../core/savepoint/savepoint.ts';
import { viewProtobuf } from '../../core/families/shared/protobuf.ts';
import type { WorkerJob } from '../jobs.ts';
import { type EntryRef, locateEntry, pagerOf, type RowsRef } from '../pagers.ts';
import { currentSavepoint } from '../session.ts';

export interface BrowsedEntry extends EntryDetail {
  readonly subtask: number;
  readonly isLast: boolean;
}

/** Each page of rows needs them, and a state may have thousands of subtasks. */
const knownColumns = new WeakMap<State, TableColumn[]>();

async function columnsOf(state: State): Promise<TableColumn[]> {
  const { knowledge } = currentSavepoint();
  if (!knownColumns.has(state)) knownColumns.set(state, await settle(() => tableColumns(state, knowledge)));
  return knownColumns.get(state)!;
}

export const browseCalls = {
  searchOperators(_job: Job, text: string): OperatorSearch {
    return searchOperators(currentSavepoint().operators, text);
  },

  tableColumns(_job: Job, state: StateRef): Promise<TableColumn[]> {
    return columnsOf(findState(currentSavepoint(), state).state);
  },

  serializers(_job: Job, state: StateRef): SchemaVariant[] {
    return schemaVariants(findState(currentSavepoint(), state).state);
  },

  /** Stops once it knows of `enough`. */
  countRows(job: WorkerJob<RowCount>, rows: RowsRef, enough?: number): Promise<RowCount> {
    const pager = pagerOf(rows);
    job.publish(() => pager.counted);
    return pager.count(job, enough);
  },

  async tableRows(job: Job, rows: RowsRef, start: number, end: number): Promise<TableRow[]> {
    const pager = pagerOf(rows);
    const { knowledge } = currentSavepoint();
    const columns = await columnsOf(pager.selected.state);
    const page: TableRow[] = [];
    for (const entry of await pager.read(job, start, end)) {
      page.push(await settle(() => tableRow(entry, columns, knowledge)));
      await job.advance(0);
    }
    return page;
  },

  /** Gives null for bytes that are no message. */
  protobufTree(_job: Job, bytes: Uint8Array): readonly ValueNode[] | null {
    const message = viewProtobuf(bytes);
    return message ? valueTree('message', message).children! : null;
  },

  /** Gives null past the last row. */
  async entryDetail(job: Job, ref: EntryRef, items?: number): Promise<BrowsedEntry | null> {
    const pager = pagerOf(ref);
    if ((await pager.count(job, ref.row + 1)).rows <= ref.row) return null;
    const entry = await locateEntry(job, ref);
    const detail = await settle(() => entryDetail(entry, currentSavepoint().knowledge, items));
    const { rows, complete } = pager.counted;
    return { ...detail, subtask: entry.piece.subtask, isLast: complete && ref.row === rows - 1 };
  },
};
