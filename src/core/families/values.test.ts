import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteReader } from '../io/reader.ts';
import { fromHex, toHex } from '../io/text.ts';
import { bytesOf } from '../io/writer.ts';
import { floatValue } from '../model/numbers.ts';
import { restoreSerializer, type TypeSerializerSnapshot } from '../model/snapshot.ts';
import { toJson, type Value } from '../model/value.ts';
import { BIG_DECIMAL, BIG_INTEGER } from './basic/big-numbers.ts';
import { LIST } from './basic/collections.ts';
import { DOUBLE, FLOAT, INT, LONG } from './basic/primitives.ts';
import { STRING } from './basic/string.ts';
import { DATE, INSTANT, LOCAL_DATE } from './basic/times.ts';
import { PojoSnapshot } from './pojo/snapshot.ts';
import { Tracer } from './shared/trace.ts';

const reader = (bytes: Uint8Array) => new ByteReader(bytes, { file: 'test', offset: 0 });
const encode = (snapshot: TypeSerializerSnapshot, value: Value) =>
  bytesOf((out) => restoreSerializer(snapshot).write(out, value));
const decode = (snapshot: TypeSerializerSnapshot, bytes: Uint8Array) => restoreSerializer(snapshot).read(reader(bytes));
const pojo = (fields: Record<string, TypeSerializerSnapshot>) =>
  new PojoSnapshot(
    'Dog',
    Object.entries(fields).map(([name, snapshot]) => ({ name, snapshot, declaringClass: 'Dog' })),
  );

// Each text is what Java prints for the value.
test.each<[TypeSerializerSnapshot, string, Value]>([
  [STRING, '02e901', 'é'],
  [LONG, '7fffffffffffffff', 9223372036854775807n],
  [FLOAT, '3dcccccd', 0.1],
  [FLOAT, '7f7fffff', 3.4028235e38],
  [DOUBLE, 'fff0000000000000', '-Infinity'],
  [BIG_INTEGER, '000000060080', '128'],
  [BIG_DECIMAL, '00000005fb00000003', '-0.005'],
  [INSTANT, '00701cd2fa9578ff3b9ac9ff', '+1000000000-12-31T23:59:59.999999999Z'],
  [INSTANT, 'ff8fe3101464140000000000', '-1000000000-01-01T00:00:00Z'],
  [DATE, 'ffffffffffffffff', '1969-12-31T23:59:59.999Z'],
  [LOCAL_DATE, '00000000021d', '0000-02-29'],
])('%# reads and writes a value as Flink lays it out', (snapshot, hex, value) => {
  expect(decode(snapshot, fromHex(hex))).toBe(value);
  expect(toHex(encode(snapshot, value))).toBe(hex);
});

test('any string survives, lone surrogates too', () => {
  const texts = fc.array(fc.integer({ min: 0, max: 0xffff })).map((units) => String.fromCharCode(...units));
  fc.assert(
    fc.property(texts, (text) => {
      expect(decode(STRING, encode(STRING, text))).toBe(text);
      expect(reader(bytesOf((out) => out.utf(text))).utf()).toBe(text);
    }),
    { seed: 1 },
  );
});

test('a float is shown by the fewest digits that give it back', () => {
  fc.assert(
    fc.property(
      fc.float({ noNaN: true, noDefaultInfinity: true }).filter((float) => float !== 0),
      (float) => {
        const shortest = [1, 2, 3, 4, 5, 6, 7, 8, 9]
          .map((digits) => Number(float.toPrecision(digits)))
          .find((rounded) => Math.fround(rounded) === float);
        expect(floatValue(float)).toBe(shortest);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test('a count that the data cannot hold is refused before anything is allocated', () => {
  expect(() => decode(LIST.create([INT]), fromHex('7fffffff00'))).toThrow(
    'test, at byte 4: a count of 2147483647 does not fit',
  );
});

test('a field may be named __proto__', () => {
  expect(toJson(decode(pojo({ ['__proto__']: INT }), fromHex('020000000007')))).toBe('{"__proto__":7}');
});

test('tracing tells the bytes of each field', () => {
  const tracer = new Tracer({});
  tracer.context.nested(pojo({ age: INT, name: STRING }), '').read(reader(fromHex('0200000000030004526578')));
  expect(tracer.take()).toMatchObject([
    { label: 'age', start: 2, end: 6, value: 3 },
    { label: 'name', start: 7, end: 11, value: 'Rex' },
  ]);
});
