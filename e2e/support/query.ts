import { unwatched } from '../../src/core/io/progress.ts';
import type { Selection } from '../../src/core/model/entry.ts';
import { parseJson } from '../../src/core/plan/text.ts';
import { type DataFormat, exportData } from '../../src/core/query/data/export-data.ts';
import type { EntryFilter } from '../../src/core/query/filter/filter.ts';
import type { Savepoint } from '../../src/core/savepoint/savepoint.ts';
import { selectStates } from '../../src/core/savepoint/select.ts';
import { expectedLines, fixture, openFolder } from './fixtures.ts';

/** A fixture, and the entries that real Flink held in it, each with its `line`. */
export async function openCase(name: string) {
  const entries = expectedLines(fixture(name)).map((line): any => ({ ...(parseJson(line, name) as object), line }));
  return { savepoint: await openFolder(fixture(`${name}/savepoint`)), entries };
}

export async function exported(
  savepoint: Savepoint,
  selection: Selection,
  filter: EntryFilter,
  format: DataFormat = 'jsonl',
) {
  const chunks: Uint8Array[] = [];
  const messages: string[] = [];
  const options = {
    format,
    filter,
    progress: unwatched,
    onProblem: ({ message }: { message: string }) => messages.push(message),
  };
  for await (const data of exportData(savepoint, selectStates(savepoint, selection), options))
    chunks.push(Buffer.from(data));
  return { bytes: Buffer.concat(chunks), text: Buffer.concat(chunks).toString(), messages };
}
