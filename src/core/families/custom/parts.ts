import { InputError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import type { ByteReader } from '../../io/reader.ts';
import { type DataType, listOf, TYPES } from '../../model/data-type.ts';
import { flagged, record } from '../shared/layouts.ts';
import { bytesSerializer, textSerializer } from '../shared/counted-bytes.ts';
import { PRIMITIVES } from '../basic/primitives.ts';
import { STRING } from '../basic/string.ts';
import { type RestoreContext, typeOf, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { asArray, asInteger, asString, misfit, type Value } from '../../model/value.ts';
import type { LayoutPart, SCALAR_TYPES } from '../../plan/serializer-layout.ts';

function selfDelimiting(type: DataType, read: TypeSerializer['read'], write: TypeSerializer['write']): TypeSerializer {
  return { length: VARIABLE_LENGTH, dataType: () => type, read, write, skip: (input) => void read(input) };
}

function asUnsigned(value: Value, bits: number): number {
  const whole = asInteger(value, 64);
  if (BigInt.asUintN(bits, whole) !== whole) throw misfit(value, `a whole number from 0 to ${2 ** bits - 1}`);
  return Number(whole);
}

const SCALARS: Record<(typeof SCALAR_TYPES)[number], TypeSerializer> = {
  boolean: PRIMITIVES.boolean.serializer,
  byte: PRIMITIVES.byte.serializer,
  short: PRIMITIVES.short.serializer,
  int: PRIMITIVES.int.serializer,
  long: PRIMITIVES.long.serializer,
  float: PRIMITIVES.float.serializer,
  double: PRIMITIVES.double.serializer,
  char: PRIMITIVES.char.serializer,
  string: STRING.serializer,
  'unsigned-byte': selfDelimiting(
    { kind: 'integer', bits: 8, isUnsigned: true },
    (input) => input.u8(),
    (out, value) => out.u8(asUnsigned(value, 8)),
  ),
  'unsigned-short': selfDelimiting(
    { kind: 'integer', bits: 16, isUnsigned: true },
    (input) => input.u16(),
    (out, value) => out.i16(asUnsigned(value, 16)),
  ),
  varint: selfDelimiting(
    { kind: 'integer', bits: 32, isUnsigned: true },
    (input) => input.varint(),
    (out, value) => out.varint(asUnsigned(value, 32)),
  ),
  utf: selfDelimiting(
    TYPES.string,
    (input) => input.utf(),
    (out, value) => out.utf(asString(value)),
  ),
};

type Option = Exclude<keyof LayoutPart, 'name' | 'type'>;

const NEEDS: Partial<Record<LayoutPart['type'], readonly Option[]>> = {
  text: ['count'],
  bytes: ['count'],
  list: ['count', 'of'],
  nullable: ['nullIs', 'of'],
  group: ['of'],
};

/** Refuses what the schema lets pass but cannot be meant. `place` names the parts in a message. */
export function checkParts(
  parts: readonly LayoutPart[],
  place: string,
  within: 'snapshot' | 'outer' | 'value',
  depth = 0,
): void {
  parts.forEach((part, index) => {
    const here = `${place}[${index}]`;
    const refuse = (problem: string): never => {
      throw new InputError(`${here}: ${problem}.`);
    };
    if (depth > LIMITS.nesting) refuse('the parts are nested too deeply');
    if (part.name === undefined && parts.length > 1) refuse('a part that is not alone needs a "name"');
    if (part.name?.startsWith('@')) refuse('a name cannot start with @');
    if (parts.findIndex(({ name }) => name === part.name) < index) refuse(`the name ${part.name} is used twice`);
    if (part.type === 'nested' && within === 'outer')
      refuse("a composite's nested snapshots are read without being described");
    const needed = NEEDS[part.type] ?? [];
    const allowed = part.type === 'nested' ? [within === 'value' ? 'index' : 'envelope'] : needed;
    const absent = needed.find((option) => part[option] === undefined);
    const extra = Object.keys(part).find((member) => !['name', 'type', ...allowed].includes(member));
    if (absent) refuse(`the type ${part.type} needs "${absent}"`);
    if (extra) refuse(`"${extra}" has no meaning for the type ${part.type} here`);
    if (part.of?.length === 0 || part.count === 0) refuse('it holds nothing');
    checkParts(part.of ?? [], `${here}.of`, within, depth + 1);
  });
}

function countOf({ count }: LayoutPart): TypeSerializer {
  if (typeof count !== 'number') return SCALARS[count!];
  return selfDelimiting(
    TYPES.int,
    () => count,
    (_, size) => {
      if (size !== count) throw misfit(size, `the fixed size, ${count}`);
    },
  );
}

function list(count: TypeSerializer, item: TypeSerializer): TypeSerializer {
  const readCount = (input: ByteReader): number => input.checkCount(count.read(input) as number);
  return {
    length: VARIABLE_LENGTH,
    dataType: () => listOf(typeOf(item)),
    read: (input) => Array.from({ length: readCount(input) }, () => item.read(input)),
    skip(input) {
      for (let left = readCount(input); left > 0; left--) item.skip(input);
    },
    write(out, value) {
      count.write(out, asArray(value).length);
      for (const element of asArray(value)) item.write(out, element);
    },
  };
}

/** Compiles parts that `checkParts` has passed. */
export function compileParts(
  parts: readonly LayoutPart[],
  nested: (part: LayoutPart) => TypeSerializer,
  trace: RestoreContext['part'] = (serializer) => serializer,
): TypeSerializer {
  function compile(part: LayoutPart): TypeSerializer {
    const inner = (): TypeSerializer => compileParts(part.of!, nested, trace);
    switch (part.type) {
      case 'nested':
        return nested(part);
      case 'text':
        return textSerializer(countOf(part));
      case 'bytes':
        return bytesSerializer(countOf(part));
      case 'list':
        return list(countOf(part), trace(inner(), 'item'));
      case 'nullable':
        return flagged(inner(), part.nullIs);
      case 'group':
        return inner();
      default:
        return SCALARS[part.type];
    }
  }
  if (parts.length === 1 && parts[0]!.name === undefined) return compile(parts[0]!);
  return record(parts.map((part) => [part.name!, trace(compile(part), part.type, part.name)]));
}
