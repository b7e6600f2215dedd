import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readerOf } from '../../../../e2e/support/avro.ts';
import { customLines, example } from '../../../../e2e/support/custom.ts';
import { builtInRegistry } from '../../../../e2e/support/families.ts';
import { fixture } from '../../../../e2e/support/fixtures.ts';
import { fromHex, toHex } from '../../io/text.ts';
import { bytesOf } from '../../io/writer.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import type { LayoutPart, SerializerLayout } from '../../plan/serializer-layout.ts';
import { parsePlan } from '../../plan/text.ts';
import { INT } from '../basic/primitives.ts';
import { writeVersionedSnapshot } from '../shared/envelope.ts';
import { UnknownSnapshot } from '../shared/unknown.ts';
import { describedFamilies } from './described.ts';

const layouts = parsePlan(readFileSync(example('geo-plan.json'), 'utf8'), 'plan').serializers!;
const freeForm = (...versions: SerializerLayout['versions']): SerializerLayout => ({
  class: 'a.B',
  kind: 'free-form',
  versions,
});

function snapshotOf(layout: SerializerLayout, version: number, body = new Uint8Array(0)) {
  const bytes = bytesOf((out) => writeVersionedSnapshot(out, new UnknownSnapshot('a.B', version, body)));
  return builtInRegistry(describedFamilies([layout])).readFramed(readerOf(bytes));
}

test.each([
  ['with the bodies described', layouts],
  [
    'with the values alone',
    layouts.map((layout) => ({
      ...layout,
      versions: layout.versions.map(({ version, value }) => ({ version, value })),
    })),
  ],
])('the example gives the true values, %s', async (_, described) => {
  const { actual, expected } = await customLines(fixture('custom'), describedFamilies(described));
  expect(actual).toEqual(expected);
});

test('every kind of part is read, and written back', () => {
  const value: LayoutPart[] = [
    { name: 'id', type: 'varint' },
    { name: 'name', type: 'text', count: 'unsigned-short' },
    { name: 'mark', type: 'bytes', count: 2 },
    {
      name: 'pairs',
      type: 'list',
      count: 'unsigned-byte',
      of: [
        { name: 'key', type: 'string' },
        { name: 'item', type: 'nullable', nullIs: false, of: [{ type: 'nested' }] },
      ],
    },
  ];
  const body = bytesOf((out) => writeVersionedSnapshot(out, INT));
  const serializer = restoreSerializer(snapshotOf(freeForm({ snapshot: [{ type: 'nested' }], value }), 1, body));
  const hex = 'ac02' + '0002c3a9' + 'ffff' + '02' + '02610100000007' + '0000';
  const expected = {
    id: 300,
    name: 'é',
    mark: '//8=',
    pairs: [
      { key: 'a', item: 7 },
      { key: null, item: null },
    ],
  };
  expect(serializer.read(readerOf(fromHex(hex)))).toEqual(expected);
  expect(toHex(bytesOf((out) => serializer.write(out, expected)))).toBe(hex);
});

test('each version has its own layout, and one that is not described stays unknown', () => {
  const layout = freeForm({ version: 1, value: [{ type: 'byte' }] }, { version: 2, value: [{ type: 'short' }] });
  const read = (version: number) => restoreSerializer(snapshotOf(layout, version)).read(readerOf(Uint8Array.of(1, 0)));
  expect([read(1), read(2)]).toEqual([1, 256]);
  expect(() => read(3)).toThrow('the plan does not describe version 3 of a.B');
});

test.each<[LayoutPart[], string]>([
  [[{ type: 'list', of: [{ type: 'int' }] }], 'value[0]: the type list needs "count"'],
  [[{ type: 'int', count: 'int' }], '"count" has no meaning for the type int'],
  [[{ name: 'a', type: 'int' }, { type: 'int' }], 'value[1]: a part that is not alone needs a "name"'],
  [
    [
      {
        type: 'group',
        of: [
          { name: 'a', type: 'int' },
          { name: 'a', type: 'int' },
        ],
      },
    ],
    'value[0].of[1]: the name a is used twice',
  ],
])('%j is refused', (value, message) => {
  expect(() => describedFamilies([freeForm({ value })])).toThrow(message);
});
