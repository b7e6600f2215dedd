import { expect, test } from 'vitest';
import { classesAt } from '../../../e2e/support/classes.ts';
import { expectColumnsFilter, expectValuesConform } from '../../../e2e/support/conditions.ts';
import { example } from '../../../e2e/support/custom.ts';
import { builtInRegistry, decodingWith } from '../../../e2e/support/families.ts';
import { fixture, openFolder } from '../../../e2e/support/fixtures.ts';
import { exported } from '../../../e2e/support/query.ts';
import { loadPlugins } from '../../cli/classes.ts';
import { parseSources } from '../java/library.ts';
import { TYPES } from '../model/data-type.ts';
import { dataTypeOf, typeOf } from '../model/snapshot.ts';
import { findField } from '../savepoint/conditions/field-path.ts';
import { avroDataType } from './avro/data-type.ts';
import { parseSchema } from './avro/parse.ts';
import { compileParts } from './custom/parts.ts';
import { newKryoSnapshot } from './kryo/snapshot.ts';

test('an Avro type has its logical types, and may hold itself', () => {
  const fields = Object.entries({
    next: ['null', 'Node'],
    at: { type: 'long', logicalType: 'timestamp-micros' },
    price: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 },
  }).map(([name, type]) => ({ name, type }));
  const text = JSON.stringify({ type: 'record', name: 'Node', fields });
  const type = structuredClone(avroDataType(parseSchema({ name: 'Node.avsc', text })));
  expect(findField(type, 'next.next').type).toBe(type);
  expect(findField(type, 'next.at').type).toMatchObject({ kind: 'instant', digits: 6 });
  expect(findField(type, 'price').type).toEqual({ kind: 'decimal', precision: 9, scale: 2 });
});

test('a class under Kryo has the types of its source, with type arguments and subclasses', async () => {
  const text = `package a; import java.util.*;
    class Box<T> { T item; Box<List<T>> wider; }
    class Event { Box<UUID> box; Map<String, byte[]> data; }
    class Refund extends Event { java.math.BigDecimal amount; Event cause; }`;
  const { library } = await parseSources([{ name: 'Event.java', text }]);
  const snapshot = newKryoSnapshot('a.Event', 2);
  const type = dataTypeOf(snapshot, { flinkMajor: 2, classes: library });
  const types = ['box.item', 'box.wider.item.0', 'data.0.1', 'cause.amount'].map((name) => findField(type, name).type);
  expect(types).toEqual([TYPES.uuid, TYPES.uuid, TYPES.bytes, TYPES.bigDecimal]);
  expect(dataTypeOf(snapshot, { flinkMajor: 2 })).toEqual(TYPES.opaque);
});

test("a POJO's field under Kryo has the type arguments that its class declares", async () => {
  const decoding = decodingWith(await classesAt(fixture('kryo/club/old')), 1);
  const savepoint = await openFolder(fixture('kryo/club/savepoint-1.20.1'), { decoding });
  expect(await expectValuesConform(savepoint)).toBeGreaterThan(0);
  expect(await expectColumnsFilter(savepoint)).toBeGreaterThan(0);
  await expect(exported(savepoint, {}, { where: 'rewards.0.wroth > 1' })).rejects.toThrow('"rewards.0.worth"?');
});

test('a described layout has the types of its parts', () => {
  const parts = [{ name: 'heights', type: 'list', count: 'byte', of: [{ type: 'unsigned-short' }] }] as const;
  const type = typeOf(compileParts(parts, () => expect.unreachable()));
  expect(findField(type, 'heights.0').type).toEqual({ kind: 'integer', bits: 16, isUnsigned: true });
});

test("a plugin's values are filtered without a type", async () => {
  const registry = builtInRegistry(await loadPlugins([example('geo.mjs')]));
  expect(await expectColumnsFilter(await openFolder(fixture('custom/savepoint'), { registry }))).toBeGreaterThan(0);
});
