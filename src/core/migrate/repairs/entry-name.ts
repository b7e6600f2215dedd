import { InputError, ValueError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { bytesOf } from '../../io/writer.ts';
import { sameValue } from '../../model/compare-values.ts';
import type { EntryKey } from '../../model/entry.ts';
import { misfitText, parseValue } from '../../model/parse-value.ts';
import { type DecodeContext, restoreSerializer, typeOf, type TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { Undecodable } from '../../model/undecodable.ts';
import type { Value } from '../../model/value.ts';
import type { EntryName } from '../../plan/schema.ts';
import type { SubtaskStateView } from '../../savepoint/savepoint.ts';

const KEY_PARTS = ['key', 'namespace', 'mapKey'] as const;

/** A literal as it would be decoded after being stored, so that other spellings of it match. */
export function asStored(literal: Value, snapshot: TypeSerializerSnapshot, decoding: DecodeContext): Value {
  const serializer = restoreSerializer(snapshot, decoding);
  const value = parseValue(literal, typeOf(serializer));
  try {
    return serializer.read(
      new ByteReader(
        bytesOf((out) => serializer.write(out, value)),
        { file: 'the plan', offset: 0 },
      ),
    );
  } catch (error) {
    if (error instanceof Undecodable) return value;
    throw error;
  }
}

/** Checks the name against the state's types, and returns whether an entry of this view has it. */
export function compileName(
  name: EntryName,
  { info, schema, subtask }: SubtaskStateView,
  decoding: DecodeContext,
): (key: EntryKey) => boolean {
  const wanted = KEY_PARTS.flatMap((part) => {
    if (name[part] === undefined) return [];
    if (!schema[part])
      throw new InputError(`The plan names a ${part} in the state ${info.name}, whose entries have none.`);
    try {
      return [{ part, value: asStored(name[part], schema[part], decoding) }];
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw new InputError(`The plan names a ${part} that the state ${info.name} cannot have: ${misfitText(error)}`);
    }
  });
  const isHere = name.subtask === undefined || name.subtask === subtask;
  return (key) => isHere && wanted.every(({ part, value }) => sameValue(key[part], value));
}
