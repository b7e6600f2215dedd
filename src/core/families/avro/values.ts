import { ValueError } from '../../io/errors.ts';
import { LIMITS } from '../../io/limits.ts';
import type { ByteReader } from '../../io/reader.ts';
import { toBase64 } from '../../io/text.ts';
import type { ByteWriter } from '../../io/writer.ts';
import type { DataType } from '../../model/data-type.ts';
import { plainContext, type RestoreContext, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { unordered } from '../../model/unordered.ts';
import { asArray, asBytes, asObject, asString, excerpt, isObject, misfit, type Value } from '../../model/value.ts';
import { BOOLEAN, DOUBLE, FLOAT, INT, LONG } from '../basic/primitives.ts';
import { bytesSerializer, textSerializer } from '../shared/counted-bytes.ts';
import { record, sequence } from '../shared/layouts.ts';
import { fixedSize } from '../shared/simple.ts';
import { avroDataType } from './data-type.ts';
import { logicalOf } from './logical.ts';
import {
  type AvroCollection,
  type AvroRecord,
  type AvroType,
  type AvroUnion,
  branchName,
  type PrimitiveKind,
  typeText,
} from './schema.ts';

const PRIMITIVES: Record<PrimitiveKind, TypeSerializer> = {
  null: fixedSize(
    0,
    () => null,
    (_, value) => {
      if (value !== null) throw misfit(value, 'null');
    },
  ),
  boolean: BOOLEAN.serializer,
  int: INT.serializer,
  long: LONG.serializer,
  float: FLOAT.serializer,
  double: DOUBLE.serializer,
  bytes: bytesSerializer(INT.serializer),
  string: textSerializer(INT.serializer),
};

/** Whether a value of this type is sure to take a byte. */
export function takesBytes(type: AvroType): boolean {
  const isEmpty = (part: AvroType): boolean => part.kind === 'null' || (part.kind === 'fixed' && part.size === 0);
  if (type.kind !== 'record') return !isEmpty(type);
  return type.fields.some((field) => field.type.kind !== 'record' && !isEmpty(field.type));
}

/** Values are shown without their branch. Where one fits several, it is written as `{"@type": …, "value": …}`. */
function writeUnion(out: ByteWriter, value: Value, type: AvroUnion, branches: readonly TypeSerializer[]): void {
  const tagged = isObject(value) && '@type' in value ? value : undefined;
  const wanted = tagged ? asString(tagged['@type']) : typeof value === 'bigint' ? 'long' : undefined;
  const named = type.branches.findIndex((branch) => branchName(branch) === wanted);
  if (tagged && named < 0) throw misfit(wanted, `a branch of ${typeText(type)}`);
  const tried = [...type.branches.keys()].filter((index) =>
    named >= 0 ? index === named : (type.branches[index]!.kind === 'null') === (value === null),
  );
  const fitting: string[] = [];
  for (const index of tried) {
    const start = out.length;
    try {
      out.i32(index);
      branches[index]!.write(out, tagged ? (tagged.value ?? null) : value);
      fitting.push(branchName(type.branches[index]!));
    } catch (error) {
      if (!(error instanceof ValueError) || tried.length === 1) throw error;
      out.length = start;
    }
  }
  if (fitting.length === 0) throw misfit(value, `of the type ${typeText(type)}`);
  if (fitting.length > 1) {
    const example = `{"@type": "${fitting[0]}", "value": …}`;
    throw new ValueError(`${excerpt(value)} could be ${fitting.join(' or ')}: say which, as in ${example}`);
  }
}

/** Compiles the types of one schema. */
class Compiler {
  /** Parts that take no bytes are not bounded by the input's size, so each value has an allowance of them. */
  emptyPartsLeft = 0;
  private readonly records = new Map<AvroRecord, TypeSerializer>();

  constructor(private readonly context: RestoreContext) {}

  compile(type: AvroType): TypeSerializer {
    const stored = this.stored(type);
    const logical = logicalOf(type);
    const dataType = (): DataType => avroDataType(type);
    if (!logical) return { ...stored, dataType };
    return {
      ...stored,
      dataType,
      read: (input) => logical.show(stored.read(input)),
      write: (out, value) => stored.write(out, logical.store(value)),
    };
  }

  private part(type: AvroType, label?: string): TypeSerializer {
    return this.context.part(this.compile(type), typeText(type), label);
  }

  private countIfEmpty(input: ByteReader, start: number): void {
    if (input.pos === start && --this.emptyPartsLeft < 0) {
      throw input.error('limit', `more than ${LIMITS.emptyItems} parts of one value take no bytes`);
    }
  }

  private stored(type: AvroType): TypeSerializer {
    switch (type.kind) {
      case 'record':
        if (!this.records.has(type)) this.records.set(type, this.record(type));
        return this.records.get(type)!;
      case 'array':
      case 'map':
        return this.collection(type);
      case 'fixed':
        return fixedSize(
          type.size,
          (input) => toBase64(input.take(type.size)),
          (out, value) => out.copy(asBytes(value, type.size)),
        );
      case 'enum':
        return fixedSize(
          4,
          (input) => readChoice(input, type.symbols, type.name),
          (out, value) => {
            const index = type.symbols.indexOf(value as string);
            if (index < 0) throw misfit(value, `a symbol of ${typeText(type)} (${type.symbols.join(', ')})`);
            out.i32(index);
          },
        );
      case 'union': {
        const branches = type.branches.map((branch) => this.compile(branch));
        const text = typeText(type);
        return {
          length: VARIABLE_LENGTH,
          read: (input) => readChoice(input, branches, text).read(input),
          skip: (input) => readChoice(input, branches, text).skip(input),
          write: (out, value) => writeUnion(out, value, type, branches),
        };
      }
      default:
        return PRIMITIVES[type.kind];
    }
  }

  /** Fields are compiled on first use, since a record can hold itself. */
  private record(type: AvroRecord): TypeSerializer {
    const names = new Set(type.fields.map(({ name }) => name));
    let compiled: TypeSerializer | undefined;
    const fields = (): TypeSerializer =>
      (compiled ??= record(type.fields.map((field) => [field.name, this.part(field.type, field.name)])));
    const bounded =
      <Result>(use: (input: ByteReader) => Result) =>
      (input: ByteReader): Result => {
        const start = input.pos;
        const result = input.nested(() => use(input));
        this.countIfEmpty(input, start);
        return result;
      };
    return {
      length: VARIABLE_LENGTH,
      read: bounded((input) => fields().read(input)),
      skip: bounded((input) => fields().skip(input)),
      write(out, value) {
        const object = asObject(value);
        const stranger = Object.keys(object).find((name) => !names.has(name));
        if (stranger !== undefined) throw new ValueError(`${typeText(type)} has no field ${stranger}`);
        const absent = type.fields.find(({ name }) => !Object.hasOwn(object, name));
        if (absent) throw new ValueError(`the field ${absent.name} of ${typeText(type)} is not given`);
        fields().write(out, value);
      },
    };
  }

  private collection(type: AvroCollection): TypeSerializer {
    const item =
      type.kind === 'array'
        ? this.part(type.items)
        : this.context.part(
            sequence([this.part({ kind: 'string', props: {} }, 'key'), this.part(type.items, 'value')]),
            'entry',
          );
    const leastBytes = type.kind === 'map' || takesBytes(type.items) ? 1 : 0;
    const eachItem = (input: ByteReader, visit: () => void): void => {
      for (let count = input.varint(); count > 0; count = input.varint()) {
        for (let left = input.checkCount(count, leastBytes); left > 0; left--) {
          const start = input.pos;
          visit();
          this.countIfEmpty(input, start);
        }
      }
    };
    return {
      length: VARIABLE_LENGTH,
      read(input) {
        const items: Value[] = [];
        eachItem(input, () => items.push(item.read(input)));
        return type.kind === 'map' ? unordered(items) : items;
      },
      skip: (input) => eachItem(input, () => item.skip(input)),
      write: (out, value) => writeBlocks(out, asArray(value), (element) => item.write(out, element)),
    };
  }
}

export function avroSerializer(type: AvroType, context = plainContext({})): TypeSerializer {
  const compiler = new Compiler(context);
  const root = compiler.compile(type);
  const afresh =
    <Result>(use: (input: ByteReader) => Result) =>
    (input: ByteReader): Result => {
      compiler.emptyPartsLeft = LIMITS.emptyItems;
      return use(input);
    };
  return {
    length: VARIABLE_LENGTH,
    dataType: () => avroDataType(type),
    read: afresh((input) => root.read(input)),
    skip: afresh((input) => root.skip(input)),
    write: (out, value) => root.write(out, value),
  };
}

// Mirrors Flink's DataOutputEncoder, which is not Avro's binary encoding: numbers and lengths have a fixed width.

export function writeText(out: ByteWriter, text: string): void {
  out.sizedBytes(new TextEncoder().encode(text));
}

/** Arrays and maps are blocks, each with its count, up to a count of 0. */
export function writeBlocks<Item>(out: ByteWriter, items: readonly Item[], write: (item: Item) => void): void {
  if (items.length > 0) out.varint(items.length);
  for (const item of items) write(item);
  out.u8(0);
}

/** The choice that an enum's or a union's index names. */
export function readChoice<Choice>(input: ByteReader, choices: readonly Choice[], type: string): Choice {
  const index = input.i32();
  if (index < 0 || index >= choices.length) {
    throw input.error('bad-value', `${type} has no choice number ${index}`, input.pos - 4);
  }
  return choices[index]!;
}
