import type { ByteReader } from '../../io/reader.ts';
import type { OuterCodec } from '../shared/composite.ts';
import { TYPES, unionOf } from '../../model/data-type.ts';
import { record } from '../shared/layouts.ts';
import { typeOf, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { readLast } from '../../model/undecodable.ts';
import { asObject, asString, misfit, type RawValue, rawValue } from '../../model/value.ts';

// What several of the operators' serializers have in common.

export type Members = readonly (readonly [name: string, serializer: TypeSerializer])[];

/** `DataOutput.writeUTF`. */
export const UTF: TypeSerializer = {
  length: VARIABLE_LENGTH,
  dataType: () => TYPES.string,
  read: (input) => input.utf(),
  skip: (input) => void input.skip(input.u16()),
  write: (out, value) => out.utf(asString(value)),
};

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Flink does not check that the bytes of a SQL string are text. Those that are not stay raw. */
export function readUtf8(input: ByteReader, length: number): string | RawValue {
  const bytes = input.take(length);
  try {
    return UTF8.decode(bytes);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return rawValue(bytes, 'The string is not valid UTF-8.');
  }
}

/** A record whose serializer reports no fixed length, whatever its members. */
export function variableRecord(members: Members): TypeSerializer {
  return record(members, VARIABLE_LENGTH);
}

/** A byte that picks one of several records, counting from `firstTag`. Their members tell them apart. */
export function taggedUnion(what: string, firstTag: number, schemaGroups: readonly Members[]): TypeSerializer {
  const records = schemaGroups.map(variableRecord);
  const shapes = schemaGroups.map((members) =>
    members
      .map(([name]) => name)
      .toSorted()
      .join(', '),
  );
  const pick = (input: ByteReader): TypeSerializer => {
    const tag = input.u8();
    const picked = records[tag - firstTag];
    if (!picked) throw input.error('bad-value', `${tag} is not a kind of ${what}`, input.pos - 1);
    return picked;
  };
  const serializer: TypeSerializer = {
    length: VARIABLE_LENGTH,
    dataType: () => unionOf(records.map((one) => typeOf(one))),
    read: (input) => readLast(serializer, pick(input), input, (value) => value),
    skip: (input) => pick(input).skip(input),
    write(out, value) {
      const index = shapes.indexOf(Object.keys(asObject(value)).toSorted().join(', '));
      if (index < 0) throw misfit(value, `an object with the members ${shapes.join('; or ')}`);
      out.u8(firstTag + index);
      records[index]!.write(out, value);
    },
  };
  return serializer;
}

/**
 * Outer data that tells whether values have a part that Flink added later. The snapshot holds a boolean from the
 * version `storedSince`; before that, the version alone tells.
 */
export function addedPart(presentSince: number, storedSince: number): OuterCodec<boolean> {
  return {
    read: (input, version) => (version >= storedSince ? input.boolean() : version >= presentSince),
    write(out, present, version) {
      if (version >= storedSince) out.boolean(present);
    },
    resolve: (next, old) => (next === old ? 'as-is' : 'after-migration'),
  };
}
