import { isLosslessNumber, stringify } from 'lossless-json';
import { ValueError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import { bytesOf, type ByteWriter } from '../../io/writer.ts';
import {
  type AvroField,
  type AvroType,
  isJsonArray,
  isJsonObject,
  type Json,
  typeText,
  wholeNumber,
} from './schema.ts';
import { writeBlocks, writeText } from './values.ts';

// A default is written in a JSON form of Avro's own, which knows no logical types and has bytes as Latin-1 text.

const NOT_FINITE: readonly unknown[] = ['NaN', 'Infinity', '-Infinity'];

function writeDefault(out: ByteWriter, type: AvroType, json: Json | undefined, depth: number): void {
  if (depth > LIMITS.nesting || out.length > LIMITS.emptyItems)
    throw new ValueError('it holds itself, or is too large');
  const check = (fits: boolean, hint = ''): void => {
    if (!fits) throw new ValueError(`${stringify(json) ?? 'nothing'} is not of the type ${typeText(type)}${hint}`);
  };
  const inner = (part: AvroType, value: Json | undefined): void => writeDefault(out, part, value, depth + 1);
  switch (type.kind) {
    case 'null':
      return check(json === null);
    case 'boolean':
      check(typeof json === 'boolean');
      return out.boolean(json === true);
    case 'int':
    case 'long': {
      const whole = wholeNumber(json);
      check(whole !== undefined && BigInt.asIntN(type.kind === 'int' ? 32 : 64, whole) === whole);
      return type.kind === 'int' ? out.i32(Number(whole)) : out.i64(whole!);
    }
    case 'float':
    case 'double': {
      check(isLosslessNumber(json) || NOT_FINITE.includes(json));
      const number = Number(isLosslessNumber(json) ? json.value : json);
      return type.kind === 'float' ? out.f32(number) : out.f64(number);
    }
    case 'string':
      check(typeof json === 'string');
      return writeText(out, json as string);
    case 'bytes':
    case 'fixed': {
      check(typeof json === 'string');
      // Java turns a character beyond Latin-1 into a question mark, and Avro pads or cuts a fixed default.
      const bytes = Uint8Array.from(json as string, (char) => (char.charCodeAt(0) > 0xff ? 0x3f : char.charCodeAt(0)));
      if (type.kind !== 'fixed') return out.sizedBytes(bytes);
      check(type.size <= LIMITS.emptyItems);
      out.copy(bytes.subarray(0, type.size));
      return out.zeros(Math.max(0, type.size - bytes.length));
    }
    case 'enum':
      check(typeof json === 'string');
      if (!type.symbols.includes(json as string))
        throw new UnknownSymbol(`${json as string} is no symbol of ${type.name}`);
      return out.i32(type.symbols.indexOf(json as string));
    case 'array':
      check(isJsonArray(json));
      return writeBlocks(out, json as readonly Json[], (item) => inner(type.items, item));
    case 'map':
      if (!isJsonObject(json)) return check(false);
      return writeBlocks(out, Object.entries(json), ([key, item]) => {
        writeText(out, key);
        inner(type.items, item);
      });
    case 'union':
      check(type.branches.length > 0);
      check(json !== null || type.branches[0]!.kind === 'null', ' as a default, which must be of its first branch');
      out.i32(0);
      return inner(type.branches[0]!, json);
    case 'record':
      if (!isJsonObject(json)) return check(false);
      for (const field of type.fields)
        inner(field.type, Object.hasOwn(json, field.name) ? json[field.name] : field.default);
  }
}

/** Avro's parser lets this pass, so stored schemas can hold it; it fails only when the default is needed. */
class UnknownSymbol extends ValueError {}

/** A field's default in Flink's encoding. Throws `ValueError`. */
export function defaultBytes(field: AvroField): Uint8Array {
  return bytesOf((out) => writeDefault(out, field.type, field.default, 0));
}

/** Why Avro's parser would refuse the field's default. */
export function defaultProblem(field: AvroField): string | undefined {
  try {
    if (field.default !== undefined) defaultBytes(field);
    return undefined;
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return error instanceof UnknownSymbol ? undefined : error.message;
  }
}
