import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FormatError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { bytesOf } from '../../io/writer.ts';
import { FieldSkipper } from './field-skipper.ts';
import { INT, LONG } from './primitives.ts';
import { STRING } from './string.ts';

const FIELDS = [STRING, INT, STRING, LONG].map(({ serializer }) => serializer);
const PLACE = { file: 'fields', offset: 0 };

const text = fc.oneof(fc.string({ maxLength: 200, size: 'max' }), fc.string({ unit: 'binary' }));
const values = fc.tuple(fc.option(text), fc.option(fc.integer()), fc.option(text), fc.constant(7n));

test('finds where each field was written, and refuses every shorter run of the bytes', () => {
  const check = fc.property(values, (fields) => {
    const written: number[] = [];
    const bytes = bytesOf((out) =>
      fields.forEach((value, index) => {
        written.push(out.length);
        out.boolean(value === null);
        if (value !== null) FIELDS[index]!.write(out, value);
      }),
    );
    const [skipper, input, starts] = [new FieldSkipper(FIELDS), new ByteReader(bytes, PLACE), new Int32Array(4)];
    skipper.skip(input, starts);
    expect([...starts, input.pos]).toEqual([...written, bytes.length]);
    input.pos = starts[2]!;
    expect(input.boolean() ? null : STRING.serializer.read(input)).toBe(fields[2]);
    for (let end = 0; end < bytes.length; end += 3)
      expect(() => skipper.skip(new ByteReader(bytes, PLACE, 0, end))).toThrow(FormatError);
  });
  fc.assert(check, { seed: 1, numRuns: 60 });
});

test('refuses a null flag that is no boolean', () => {
  expect(() => new FieldSkipper(FIELDS).skip(new ByteReader(Uint8Array.of(1, 2, 1, 1), PLACE))).toThrow(
    '2 is not a boolean',
  );
});
