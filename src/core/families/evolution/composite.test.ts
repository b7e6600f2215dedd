import { expect, test } from 'vitest';
import { fixture, openFolder } from '../../../../e2e/support/fixtures.ts';
import { targetJob } from '../../../../e2e/support/migration.ts';
import { ByteReader } from '../../io/reader.ts';
import { bytesOf } from '../../io/writer.ts';
import { LIST, MAP } from '../basic/collections.ts';
import { EITHER } from '../basic/either.ts';
import { NULLABLE } from '../basic/nullable.ts';
import { INT, LONG } from '../basic/primitives.ts';
import { ROW } from '../basic/row.ts';
import { STRING } from '../basic/string.ts';
import { restoreSerializer, type TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';
import { MigrationLog } from '../../migrate/log.ts';
import { transcodeContextAt } from '../../migrate/transcode-context.ts';

const job = await targetJob(await openFolder(fixture('evolution/int-to-long/savepoint-2.2.0')));
const reader = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'test', offset: 0 });

function convert(old: Snapshot, next: Snapshot, value: Value) {
  const context = transcodeContextAt(
    {},
    { job, oldDecoding: {}, convert: true, convertFix: { label: '', patch: {} }, isLast: true },
    new MigrationLog(),
  );
  const stored = reader(bytesOf((out) => restoreSerializer(old).write(out, value)));
  return restoreSerializer(next).read(reader(bytesOf((out) => context.compile(old, next)!(stored, out))));
}

test('the parts of nested composites are converted in place', () => {
  const around = (item: Snapshot, padding: number) =>
    ROW.create([STRING, LIST.create([NULLABLE.create([item], padding)]), EITHER.create([STRING, item])], true);
  const converted = convert(around(INT, 4), around(LONG, 8), {
    kind: '-U',
    fields: [null, [1, null, -2], { right: 3 }],
  });
  expect(converted).toEqual({ kind: '-U', fields: [null, [1n, null, -2n], { right: 3n }] });
});

test('keys of a map that would become equal stop the export', () => {
  const [old, next] = [MAP.create([STRING, STRING]), MAP.create([INT, STRING])];
  expect(
    convert(old, next, [
      ['7', 'a'],
      ['8', null],
    ]),
  ).toEqual([
    [7, 'a'],
    [8, null],
  ]);
  expect(() =>
    convert(old, next, [
      ['7', 'a'],
      ['007', 'b'],
    ]),
  ).toThrow('two keys of this map become equal');
});
