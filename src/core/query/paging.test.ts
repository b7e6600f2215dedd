import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { comparable } from '../../../e2e/support/json-lines.ts';
import { CancelledError, InputError } from '../io/errors.ts';
import { unwatched } from '../io/progress.ts';
import { isKeyed } from '../model/state-schema.ts';
import { toJson } from '../model/value.ts';
import { selectStates } from '../savepoint/select.ts';
import type { LocatedEntry } from './filter/filter.ts';
import { Pager } from './paging.ts';
import fc from 'fast-check';

const keyOf = ({ codec, batch, index }: LocatedEntry) => toJson({ ...codec.key(batch, index) });

test('the rows of every state are the entries that Flink wrote', async () => {
  const savepoint = await openFolder(fixture('savepoints/1.20-shop-inline/savepoint'));
  const lines = [];
  for (const selected of selectStates(savepoint)) {
    const { name: state, kind } = selected.state;
    for (const { codec, batch, index, view } of await new Pager(savepoint, selected).read(unwatched, 0, 1000)) {
      const place = {
        operator: selected.operator.id,
        state,
        kind,
        ...(isKeyed(kind) ? {} : { subtask: view.subtask }),
      };
      lines.push(toJson({ ...place, ...codec.decode(batch, index) }));
    }
  }
  expect(comparable(lines)).toEqual(
    comparable(readFileSync(fixture('savepoints/1.20-shop-inline/expected.jsonl'), 'utf8')),
  );
});

describe.each([
  ['int-to-long', 'profile'],
  ['int-to-long', 'cart'],
  ['big-checkpoint', undefined],
])('%s %s', async (sample, state) => {
  const savepoint = await openFolder(
    fileURLToPath(new URL(`../../../public/samples/${sample}/savepoint`, import.meta.url)),
  );
  const selected = selectStates(savepoint, { state }).find(
    (one) => one.state.kind !== 'timer' && isKeyed(one.state.kind),
  )!;
  const entries = await new Pager(savepoint, selected).read(unwatched, 0, Infinity);
  const all = entries.map(keyOf);

  test.each([
    ['all rows', undefined],
    ['rows that pass a test', (entry: LocatedEntry) => keyOf(entry).includes('7')],
  ])('any range of %s is read again by the index', async (_name, passes) => {
    const wanted = passes ? entries.filter(passes).map(keyOf) : all;
    const pager = new Pager(savepoint, selected, { test: passes });
    const ranges = fc.asyncProperty(fc.nat(wanted.length + 5), fc.nat(1500), async (start, length) => {
      expect((await pager.read(unwatched, start, start + length)).map(keyOf)).toEqual(
        wanted.slice(start, start + length),
      );
    });
    await fc.assert(ranges, { seed: 1, numRuns: 25 });
    expect(wanted.length).toBeGreaterThan(0);
  });

  test('a cancelled count goes on where it stopped, also beside another', async () => {
    const pager = new Pager(savepoint, selected);
    await expect(pager.count({ ...unwatched, advance: () => Promise.reject(new CancelledError()) })).rejects.toThrow(
      CancelledError,
    );
    expect(pager.counted.complete).toBe(false);
    const counts = await Promise.all([pager.count(unwatched), pager.count(unwatched)]);
    expect(counts).toEqual(Array(2).fill({ rows: all.length, unsplit: 0, complete: true, problems: [] }));
  });

  test('a damaged subtask is reported, and the others are still counted', async () => {
    const [first] = selected.state.views;
    const read = () => {
      throw new InputError('damaged');
    };
    const views = [{ ...first!, subtask: 9, reader: { ...first!.reader, read } }, ...selected.state.views];
    const counted = await new Pager(savepoint, { ...selected, state: { ...selected.state, views } }).count(unwatched);
    expect(counted).toMatchObject({ rows: all.length, problems: [{ message: 'damaged', subtask: 9 }] });
  });
});
