import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openFiles } from '../../../e2e/support/families.ts';
import { dump, expectedLines, fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { comparable } from '../../../e2e/support/json-lines.ts';
import { migrated } from '../../../e2e/support/migration.ts';
import { savepointFiles } from '../../cli/node-files.ts';
import { FormatError } from '../io/errors.ts';
import { memorySource, readRange } from '../io/source.ts';
import { toHex } from '../io/text.ts';
import { bytesOf } from '../io/writer.ts';
import { operatorIdOf } from '../model/operator-id.ts';
import { keyBytes, valueBytes } from './batch-builder.ts';
import { writeKeyedHeader } from './header.ts';
import { keyGroupOf, keyHashOf } from './key-group.ts';
import { canonicalPart } from './layouts/canonical.ts';
import type { KeyGroupsHandle } from './metadata/keyed-handle.ts';
import { entryCount, type EntryQuery, type StateReader } from './part.ts';
import { readView } from './savepoint.ts';

const CASES = ['1.20-shop-inline', '1.18-shop-rocksdb-compressed', '2.2-shop-rocksdb-compressed'];
const folderOf = (name: string) => fixture(`savepoints/${name}`);
const open = (name: string) => openFolder(`${folderOf(name)}/savepoint`);

async function batchesOf(reader: StateReader, query?: EntryQuery) {
  const batches = [];
  for await (const batch of reader.read(query)) {
    const entries = Array.from(
      { length: entryCount(batch) },
      (_, index) => `${batch.state} ${toHex(keyBytes(batch, index))} ${toHex(valueBytes(batch, index))}`,
    );
    batches.push({ position: batch.position, entries });
  }
  return batches;
}

const entriesOf = async (reader: StateReader, query?: EntryQuery) =>
  (await batchesOf(reader, query)).flatMap(({ entries }) => entries);

// The order of a Java map within a value is free, and these fixtures have one.
const withoutMaps = (lines: string[]) => comparable(lines.filter((line) => !line.includes('"state":"doors"')));

describe.each(CASES)('%s', (name) => {
  test('gives the entries that the job held, also from a copy', async () => {
    const savepoint = await open(name);
    for (const opened of [savepoint, (await migrated(savepoint)).result]) {
      const { lines, problems } = await dump(opened);
      expect(problems).toEqual([]);
      expect(withoutMaps(lines)).toEqual(withoutMaps(expectedLines(folderOf(name))));
    }
  });

  test('reads the same through a 7-byte window, and from the position of any batch', async () => {
    const { operators, files } = await open(name);
    const operator = operators.find(({ id }) => id === operatorIdOf('customers'))!;
    const { managedKeyed, readers } = operator.subtasks[0]!;
    const handle = managedKeyed as KeyGroupsHandle;
    const narrow = canonicalPart(handle, files.open(handle.stream), readers.managedKeyed!, operator.maxParallelism, 7);
    const batches = await batchesOf(narrow);
    expect(batches.flatMap(({ entries }) => entries)).toEqual(await entriesOf(readers.managedKeyed!));
    for (let first = 0; first < batches.length; first += 13) {
      expect(await entriesOf(narrow, { from: batches[first]!.position })).toEqual(
        batches.slice(first).flatMap(({ entries }) => entries),
      );
    }
  });

  test('finds each key in the key group that Flink put it in', async () => {
    let checked = 0;
    for (const { states, maxParallelism } of (await open(name)).operators) {
      for (const view of states.filter(({ kind }) => kind !== 'timer').flatMap(({ views }) => views)) {
        const hash = view.schema.key && keyHashOf(view.schema.key);
        for await (const { input, bounds, keyGroup } of hash ? readView(view) : []) {
          for (let at = 0; at < bounds.length; at += 4, checked++) {
            input.pos = bounds[at]!;
            expect(keyGroupOf(hash!(input), maxParallelism)).toBe(keyGroup);
          }
        }
      }
    }
    expect(checked).toBeGreaterThan(10);
  });

  test('writes every keyed header back as Flink wrote it', async () => {
    const { operators, files } = await open(name);
    for (const { managedKeyed, readers } of operators
      .flatMap(({ subtasks }) => subtasks)
      .filter(({ managedKeyed }) => managedKeyed)) {
      const { key, states, snappy } = readers.managedKeyed!;
      const written = bytesOf((out) => writeKeyedHeader(out, key!, states)).with(4, Number(snappy));
      const stored = await readRange(files.open((managedKeyed as KeyGroupsHandle).stream), 0, written.length);
      expect(toHex(written)).toBe(toHex(stored.bytes));
    }
  });
});

test('a uid gives the id that Flink gives it', () => {
  expect(operatorIdOf('window')).toBe('01203aa9a12dc1ec725e03853dd7c8f2');
});

test('the compressed operator state that Flink 1.18.1 cannot restore is marked, and mended by a copy', async () => {
  const defects = ({ operators }: Awaited<ReturnType<typeof open>>) =>
    operators.flatMap(({ subtasks }) => subtasks.flatMap(({ readers }) => readers.managedOperator?.defect ?? []));
  const savepoint = await open('1.18-shop-rocksdb-compressed');
  expect(defects(savepoint)[0]).toContain('1.18.1');
  expect(defects((await migrated(savepoint)).result)).toEqual([]);
});

test('_metadata alone lists the missing files and gives the rest', async () => {
  const files = await savepointFiles(`${folderOf(CASES[2]!)}/savepoint`);
  const savepoint = await openFiles(files.filter(({ name }) => name.endsWith('_metadata')));
  expect(savepoint.problems.map(({ missingFile }) => missingFile).sort()).toEqual(
    files
      .map(({ name }) => name.split('/').at(-1))
      .filter((name) => name !== '_metadata')
      .sort(),
  );
  expect((await dump(savepoint)).lines.length).toBeGreaterThan(0);
  await expect(migrated(savepoint)).rejects.toThrow('an export would lose state');
});

test('a cut-off or foreign _metadata is an error with its file and offset', async () => {
  const whole = readFileSync(`${folderOf(CASES[0]!)}/savepoint/_metadata`);
  for (let length = 0; length < whole.length; length += length < 200 ? 1 : 97) {
    const error = await openFiles([memorySource('cut/_metadata', whole.subarray(0, length))]).catch((thrown) => thrown);
    expect(error, `cut to ${length} bytes`).toBeInstanceOf(FormatError);
    expect(error).toMatchObject({ file: 'cut/_metadata', offset: expect.any(Number) });
  }
  await expect(openFiles([memorySource('notes.txt', new TextEncoder().encode('hello, world'))])).rejects.toThrow(
    "notes.txt, at byte 0: this is not a Flink savepoint's",
  );
});

test('a flipped bit in compressed state is reported, and gives no changed value', async () => {
  const files = await savepointFiles(`${folderOf(CASES[2]!)}/savepoint`);
  const largest = files
    .filter(({ name }) => !name.endsWith('_metadata'))
    .toSorted((left, right) => right.size - left.size)[0]!;
  const bytes = (await readRange(largest)).bytes.slice();
  bytes[bytes.length - 20]! ^= 1;
  const sound = new Set((await dump(await openFiles(files))).lines);
  const { lines, problems } = await dump(
    await openFiles(files.map((file) => (file === largest ? memorySource(file.name, bytes) : file))),
  );
  expect(problems).toEqual([expect.stringContaining(largest.name)]);
  expect(lines.filter((line) => !sound.has(line))).toEqual([]);
});
