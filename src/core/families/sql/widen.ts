import { withField } from '../../java/serialization/model.ts';
import { type SqlShape, type SqlType, typeText } from './sql-type.ts';
import { parseSqlType } from './parse-type.ts';
import { typeOfObject, withFieldType } from './retype.ts';

const EXTENSIBLE = new Set(['VARCHAR', 'VARBINARY']);

/** Also takes the stored type's own text, with or without NOT NULL, for types such as RAW that cannot be written out. */
export function wantedShape(stored: SqlType, text: string): SqlShape {
  const own = [true, false].map((nullable) => ({ ...stored, nullable })).find((type) => typeText(type) === text.trim());
  return own ?? parseSqlType(text);
}

/** Why the stored bytes cannot stand for values of the wanted type. Undefined if they can. */
export function obstacle(stored: SqlShape, wanted: SqlShape): string | undefined {
  if (stored.name !== wanted.name) return `${stored.name} and ${wanted.name} are different kinds of type`;
  if (stored.nullable && !wanted.nullable) return 'the stored values may be null';
  if (EXTENSIBLE.has(stored.name))
    return wanted.parameters[0]! < stored.parameters[0]! ? 'the stored values may be longer' : undefined;
  if (stored.parameters.join() !== wanted.parameters.join())
    return `only a VARCHAR or a VARBINARY can change its size, and not a ${stored.name}`;
  if (stored.fields.length !== wanted.fields.length) return 'fields cannot be added or removed';
  for (const [index, { name, type }] of stored.fields.entries()) {
    const field = wanted.fields[index]!;
    const found = field.name === name ? obstacle(type, field.type) : 'fields cannot be renamed or moved';
    if (found) return `in ${name}, ${found}`;
  }
  return undefined;
}

/** The stored type, made what is wanted. There must be no `obstacle`. It is the same object if nothing changes. */
export function widened(stored: SqlType, wanted: SqlShape): SqlType {
  let type = stored;
  if (wanted.nullable !== stored.nullable) type = typeOfObject(withField(type.source, 'isNullable', true));
  if (wanted.parameters[0] !== stored.parameters[0])
    type = typeOfObject(withField(type.source, 'length', wanted.parameters[0]!));
  stored.fields.forEach((field, index) => {
    const next = widened(field.type, wanted.fields[index]!.type);
    if (next !== field.type) type = withFieldType(type, index, next);
  });
  return type;
}
