import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decode, plain, readerOf, rewrite, SAMPLES, sample, zoo } from '../../../../e2e/support/kryo-samples.ts';
import { ExplorerError, FormatError, ValueError } from '../../io/errors.ts';
import { fromHex, toHex } from '../../io/text.ts';
import { bytesOf } from '../../io/writer.ts';
import { readBounded } from '../../savepoint/entry-codec.ts';
import { writeEnvelope } from '../shared/envelope.ts';
import { Tracer } from '../shared/trace.ts';
import { restoreSerializer } from '../../model/snapshot.ts';
import { rawReason, toJson, valueAt } from '../../model/value.ts';
import { KryoSnapshot, newKryoSnapshot } from './snapshot.ts';
import { writeString } from './wire.ts';

const name = (text) => toHex(bytesOf((out) => writeString(out, text, 2)));
const ARRAY_LIST = `0100${name('java.util.ArrayList')}01`;
const LIST = newKryoSnapshot('java.util.List', 1);

function shown(snapshot, bytes, decoding) {
  const input = readerOf(typeof bytes === 'string' ? fromHex(bytes) : bytes);
  return readBounded(restoreSerializer(snapshot, decoding), input, 0, input.end);
}

function withRegistrations(snapshot, ...added) {
  const entries = added.map((value) => ({ name: value.className, key: value.className, value }));
  return new KryoSnapshot(snapshot.userClass, {
    ...snapshot.settings,
    registrations: snapshot.settings.registrations.toSpliced(1, 0, ...entries),
  });
}

describe.each([1, 2] as const)('what Flink %i wrote', (major) => {
  test.each(SAMPLES[major])('$name decodes', (each) => {
    expect(plain(decode(each))).toEqual(each.expected);
  });

  test('snapshots are written back the same, and are those of a new job', () => {
    for (const { snapshot, snapshotBytes } of SAMPLES[major]) {
      expect(bytesOf((out) => writeEnvelope(out, snapshot))).toEqual(snapshotBytes);
      expect(bytesOf((out) => writeEnvelope(out, newKryoSnapshot(snapshot.userClass, major)))).toEqual(snapshotBytes);
    }
  });

  test('a subclass is named, and the declared class is not', () => {
    const value = decode(sample(major, 'declared fields'));
    expect(value).not.toHaveProperty('@class');
    expect(valueAt(value, ['animals', 0, '@class'])).toBeUndefined();
    expect(valueAt(value, ['animals', 1, '@class'])).toBe('kryo.Zoo$Dog');
  });

  test('without a class, what comes before it is shown and the class is named', () => {
    const { snapshot, bytes } = sample(major, 'sets');
    const value = shown(snapshot, bytes, { flinkMajor: major });
    expect(value.slice(0, 6)).toEqual([[1], ['b', 'a'], [], ['b', 'a'], [], [2]]);
    expect(rawReason(value[6])).toMatch(/kryo\.Zoo\$Size.*needed/);
    expect(rawReason(value[7])).toMatch(/^1 more follow/);
  });

  test('damaged bytes end in a value or a typed error', () => {
    const damage = fc.tuple(
      fc.constantFrom(...SAMPLES[major]),
      fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }),
    );
    fc.assert(
      fc.property(damage, ([each, changes]) => {
        const damaged = { ...each, bytes: each.bytes.slice() };
        for (const [at, byte] of changes) damaged.bytes[at % damaged.bytes.length] = byte;
        try {
          toJson(decode(damaged));
          rewrite(damaged, 5);
        } catch (error) {
          expect(error).toBeInstanceOf(ExplorerError);
        }
      }),
      { seed: 5, numRuns: 600 },
    );
  });
});

// Kryo names the class of a constant with a body, and we its enum. Kryo 2 has other freedoms that change no value.
const SAME_BUT_FOR_NAMES = ['enums', 'subclass', 'declared fields'];
const NOT_BYTE_FOR_BYTE = [...SAME_BUT_FOR_NAMES, 'strings', 'zoned times', 'lists', 'immutable', 'type variables'];

describe('writing', () => {
  test.each(SAMPLES[1])('$name from Kryo 2 is what Kryo 5 writes', (each) => {
    const written = { ...sample(2, each.name), bytes: rewrite(each, 5) };
    expect(plain(decode(written))).toEqual(written.expected);
    if (!SAME_BUT_FOR_NAMES.includes(each.name)) expect(toHex(written.bytes)).toBe(toHex(sample(2, each.name).bytes));
  });

  test.each(SAMPLES[1].filter((each) => !NOT_BYTE_FOR_BYTE.includes(each.name)))('$name in Kryo 2 again', (each) => {
    expect(toHex(rewrite(each, 2))).toBe(toHex(each.bytes));
  });

  test('what Kryo 2 would not read back is refused', () => {
    expect(() => rewrite(sample(1, 'type variables'), 2)).toThrow(/type arguments of an earlier field/);
    expect(() => rewrite(sample(1, 'immutable'), 2)).toThrow(/cannot read a java.util.ImmutableCollections/);
  });

  test('a value is written if its declared class tells all, and refused if not', () => {
    const write = ({ snapshot }, value) =>
      bytesOf((out) => restoreSerializer(snapshot, { flinkMajor: 2, classes: zoo }).write(out, value));
    const uuid = sample(2, 'uuid');
    expect(write(uuid, decode(uuid))).toEqual(uuid.bytes);
    expect(() => write(sample(2, 'lists'), ['is it a String, an enum or a UUID?'])).toThrow(ValueError);
  });
});

describe('ids', () => {
  const dog = withRegistrations(
    newKryoSnapshot('kryo.Zoo$Animal', 1),
    { className: 'java.util.UUID' },
    { className: 'kryo.Zoo$Tag' },
  );

  test.each([
    ['with the registrar, which has UUID already', 1, '58'],
    ['without it in Kryo 2', 1, '0e'],
    ['without it in Kryo 5', 2, '0d'],
  ])('%s', (_title, flinkMajor, tag) => {
    expect(shown(dog, `${tag}0101${name('ok')}`, { flinkMajor, classes: zoo })).toEqual({
      '@class': 'kryo.Zoo$Tag',
      text: 'ok',
    });
  });

  test("the job's own serializer is named", () => {
    const snapshot = withRegistrations(LIST, { className: 'com.acme.Dog', serializerClass: 'com.acme.DogSerializer' });
    expect(rawReason(shown(snapshot, `${ARRAY_LIST}015801ff`, { flinkMajor: 1 }))).toContain('com.acme.DogSerializer');
  });

  test('a protobuf message is shown by field number', () => {
    const serializerClass = 'com.twitter.chill.protobuf.ProtobufSerializer';
    const snapshot = withRegistrations(LIST, { className: 'com.acme.Order', serializerClass });
    expect(shown(snapshot, `${ARRAY_LIST}01580103089601`, { flinkMajor: 1 })).toEqual([{ 1: 150n }]);
  });

  test('registrations that moved are reconfigured', () => {
    const [a, b] = [{ className: 'A' }, { className: 'B' }];
    expect(LIST.resolveSchemaCompatibility(LIST)).toBe('as-is');
    expect(withRegistrations(LIST, a, b).resolveSchemaCompatibility(withRegistrations(LIST, b, a))).toBe(
      'reconfigured',
    );
    expect(dog.resolveSchemaCompatibility(LIST)).toBe('incompatible');
  });
});

describe('hostile values', () => {
  test.each([
    ['a list that claims two billion elements', 1, `${ARRAY_LIST}ffffffff07`],
    ['a list of two billion nulls', 2, `${ARRAY_LIST}ffffffff0700`],
    ['a text that claims more than there is', 1, '0301ffffffff07'],
    ['a reference to nothing', 1, `${ARRAY_LIST}010309`],
    ['lists nested without end', 1, `${ARRAY_LIST}${'01010001'.repeat(500)}00`],
  ])('%s', (_title, flinkMajor, hex) => {
    expect(() => restoreSerializer(LIST, { flinkMajor }).read(readerOf(fromHex(hex)))).toThrow(FormatError);
  });

  test('lists that each hold the next twice are cut off', () => {
    const levels = 60;
    const references = Array.from({ length: levels }, (_, index) => `0100${toHex(Uint8Array.of(levels - index + 2))}`);
    const value = shown(LIST, `${ARRAY_LIST}${'02010001'.repeat(levels)}00${references.join('')}`, { flinkMajor: 1 });
    expect(rawReason(value)).toMatch(/too many repeats/);
    expect(toJson(value).length).toBeLessThan(1_000_000);
  });
});

test('fields are traced to their bytes', () => {
  const { snapshot, bytes } = sample(2, 'primitive fields');
  const tracer = new Tracer({ flinkMajor: 2, classes: zoo });
  const input = readerOf(bytes);
  tracer.context.nested(snapshot, '').read(input);
  const fine = tracer.take().find(({ label }) => label === 'fine');
  expect(toHex(bytes.subarray(fine.start, fine.end))).toBe('0000000000002940');
  expect(input.remaining).toBe(0);
});
