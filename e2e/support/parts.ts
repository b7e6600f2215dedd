import { expect } from 'vitest';
import { VOID_NAMESPACE } from '../../src/core/families/basic/windows.ts';
import { type FileSet, memorySource, readText } from '../../src/core/io/source.ts';
import { toHex } from '../../src/core/io/text.ts';
import { bytesOf } from '../../src/core/io/writer.ts';
import { keyBytes, valueBytes } from '../../src/core/savepoint/batch-builder.ts';
import { baseName } from '../../src/core/savepoint/file-resolver.ts';
import { writeKeyedHeader } from '../../src/core/savepoint/header.ts';
import { rocksDbPart } from '../../src/core/savepoint/layouts/rocksdb/part.ts';
import type { InlineHandle } from '../../src/core/savepoint/metadata/stream-handle.ts';
import {
  type EntryBatch,
  entryCount,
  type EntryQuery,
  type Problem,
  type StateReader,
} from '../../src/core/savepoint/part.ts';
import { BACKEND_TYPE, ROLE } from '../../src/core/savepoint/state-info.ts';
import { builtInRegistry } from './families.ts';
import { comparable } from './json-lines.ts';

/** Lines of `dump` in the form of those that the job checkpoints.RandomJob writes. */
export const withoutOperator = (lines: readonly string[]) =>
  comparable(lines.map((line) => line.replace(/"operator":"\w+",/, '')));

const entriesOf = (batch: EntryBatch) =>
  Array.from({ length: entryCount(batch) }, (_, index) => ({
    state: batch.state,
    keyGroup: batch.keyGroup,
    key: toHex(keyBytes(batch, index)),
    value: toHex(valueBytes(batch, index)),
    unsplit: batch.unsplit,
  }));

async function batchesOf(reader: StateReader, query?: EntryQuery) {
  const batches: EntryBatch[] = [];
  for await (const batch of reader.read(query)) batches.push(batch);
  return batches;
}

export const rawEntries = async (reader: StateReader, query?: EntryQuery) =>
  (await batchesOf(reader, query)).flatMap(entriesOf);

/** Every kind of query must give what a filter of the whole reading gives. */
export async function expectQueriesHonoured(reader: StateReader) {
  const all = await rawEntries(reader);
  const groups = all.map(({ keyGroup }) => keyGroup);
  expect(groups).toEqual(groups.toSorted((left, right) => left - right));
  const middle = all[all.length >> 1]!;
  const keyGroups = { first: middle.keyGroup, count: 1 };
  expect(await rawEntries(reader, { keyGroups })).toEqual(all.filter(({ keyGroup }) => keyGroup === middle.keyGroup));
  for (const states of [undefined, ...reader.states.map((_, state) => new Set([state]))]) {
    const batches = await batchesOf(reader, { states });
    expect(batches.flatMap(entriesOf)).toEqual(all.filter(({ state }) => states?.has(state) !== false));
    for (let at = 0; at < batches.length; at += Math.ceil(batches.length / 5)) {
      const from = structuredClone(batches[at]!.position);
      expect(await rawEntries(reader, { states, from })).toEqual(batches.slice(at).flatMap(entriesOf));
    }
  }
}

/** Opens the files of a bare RocksDB database, as written by checkpoints.Databases, as a part with one state. */
export async function openDatabase(files: FileSet) {
  const inline = (data: FileSet[number]): InlineHandle => ({ kind: 'inline', name: data.name, size: data.size, data });
  const state = {
    name: 'default',
    kind: 'value',
    backendType: BACKEND_TYPE.keyValue,
    options: new Map([['KEYED_STATE_TYPE', 'VALUE']]),
    serializers: new Map([[ROLE.value, VOID_NAMESPACE]]),
  } as const;
  const problems: Problem[] = [];
  const reader = await rocksDbPart(
    {
      kind: 'files',
      keyGroups: { first: 0, count: 8 },
      header: inline(
        memorySource(
          'header',
          bytesOf((out) => writeKeyedHeader(out, VOID_NAMESPACE, [state])),
        ),
      ),
      shared: files.map((file) => ({ localName: baseName(file.name), stream: inline(file) })),
      private: [],
    },
    {
      maxParallelism: 8,
      registry: builtInRegistry(),
      decoding: {},
      open: (handle) => (handle as InlineHandle).data,
      report: (problem) => void problems.push(problem),
    },
  );
  const expected = (await readText(files.find(({ name }) => baseName(name) === 'expected.txt')!))
    .split('\n')
    .slice(0, -1);
  const lines = async (query?: EntryQuery) =>
    (await rawEntries(reader, query)).map(({ keyGroup, key, value }) => `0${keyGroup}${key} ${value}`);
  return { reader, problems, expected, lines };
}
