import type { Value } from '../../../model/value.ts';
import { type Form, type Reading, scalarNode, type Writing } from '../graph.ts';
import { readString, readVarLong, writeString, writeVarLong } from '../wire.ts';

/** The bytes of some plain data, in both directions. */
export interface Codec<T> {
  read(from: Reading): T;
  write(to: Writing, data: T): void;
}

/** Kryo 2 writes numbers of fixed size big-endian, and Kryo 5 little-endian. */
function fixed<T>(
  size: number,
  get: (view: DataView, at: number, little: boolean) => T,
  set: (view: DataView, at: number, data: T, little: boolean) => void,
): Codec<T> {
  return {
    read: ({ input, facts }) => get(input.view, input.skip(size), facts.version === 5),
    write({ out, facts }, data) {
      const at = out.reserve(size);
      set(out.view, at, data, facts.version === 5);
    },
  };
}

const numeric = (size: number, type: 'Int8' | 'Int16' | 'Uint16' | 'Int32' | 'Float32' | 'Float64'): Codec<number> =>
  fixed(
    size,
    (view, at, little) => view[`get${type}`](at, little),
    (view, at, data, little) => view[`set${type}`](at, data, little),
  );

export const I8 = numeric(1, 'Int8');
export const I16 = numeric(2, 'Int16');
export const U16 = numeric(2, 'Uint16');
export const I32 = numeric(4, 'Int32');
export const F32 = numeric(4, 'Float32');
export const F64 = numeric(8, 'Float64');
export const I64 = fixed(
  8,
  (view, at, little) => view.getBigInt64(at, little),
  (view, at, data, little) => view.setBigInt64(at, data, little),
);

export function mapped<Stored, T>(
  codec: Codec<Stored>,
  up: (stored: Stored) => T,
  down: (data: T) => Stored,
): Codec<T> {
  return { read: (from) => up(codec.read(from)), write: (to, data) => codec.write(to, down(data)) };
}

export const BOOL: Codec<boolean> = {
  read: ({ input }) => input.boolean(),
  write: ({ out }, data) => out.boolean(data),
};

/** Variable-length numbers that are short when positive. */
export const VARINT: Codec<number> = {
  read: ({ input }) => input.varint() | 0,
  write: ({ out }, data) => out.varint(data),
};
export const VARLONG: Codec<bigint> = {
  read: ({ input }) => BigInt.asIntN(64, readVarLong(input)),
  write: ({ out }, data) => writeVarLong(out, data),
};

/** Variable-length numbers in zigzag, as fields and boxes have them. */
export const INT = mapped(
  VARINT,
  (stored) => (stored >>> 1) ^ -(stored & 1),
  (data) => (data << 1) ^ (data >> 31),
);
export const LONG = mapped(
  VARLONG,
  (stored) => (BigInt.asUintN(64, stored) >> 1n) ^ -(stored & 1n),
  (data) => (data << 1n) ^ (data >> 63n),
);

export const TEXT: Codec<string> = {
  read: ({ input }) => readString(input),
  write: ({ out, facts }, data) => writeString(out, data, facts.version),
};

/** `bias` is 1 where a count of 0 would mean null. */
export function sizedBytes(bias: 0 | 1): Codec<Uint8Array> {
  return {
    read: ({ input }) => input.take(input.checkCount(input.varint() - bias)),
    write({ out }, data) {
      out.varint(data.length + bias);
      out.copy(data);
    },
  };
}

export function repeated<T>(item: Codec<T>, bias: 0 | 1): Codec<readonly T[]> {
  return {
    read: (from) => Array.from({ length: from.input.checkCount(from.input.varint() - bias) }, () => item.read(from)),
    write(to, data) {
      to.out.varint(data.length + bias);
      for (const each of data) item.write(to, each);
    },
  };
}

/** The members in the order in which they are given. */
export function struct<T extends object>(members: { readonly [Name in keyof T]: Codec<T[Name]> }): Codec<T> {
  const names = Object.keys(members) as (keyof T)[];
  return {
    read(from) {
      const data = {} as T;
      for (const name of names) data[name] = members[name].read(from);
      return data;
    },
    write: (to, data) => names.forEach((name) => members[name].write(to, data[name])),
  };
}

export function byVersion<T>(kryo2: Codec<T>, kryo5: Codec<T>): Codec<T> {
  return {
    read: (from) => (from.facts.version === 2 ? kryo2 : kryo5).read(from),
    write: (to, data) => (to.facts.version === 2 ? kryo2 : kryo5).write(to, data),
  };
}

export function checked<T>(codec: Codec<T>, what: string, isValid: (data: T) => boolean): Codec<T> {
  return {
    ...codec,
    read(from) {
      const start = from.input.pos;
      const data = codec.read(from);
      if (!isValid(data)) throw from.input.error('bad-value', `this is no ${what}`, start);
      return data;
    },
  };
}

/** A field that holds a scalar object of a final class, and is never null. */
export function held<T>(className: string): Codec<T> {
  return {
    read(from) {
      const node = from.part([], { declared: className });
      if (node?.className !== className || node.end === undefined)
        throw from.input.error('bad-value', `a ${className} is missing`);
      return node.data as T;
    },
    write: (to, data) => to.part(scalarNode(className, null, data), { declared: className }),
  };
}

/** The form of a class whose objects hold no others. Its data must be the same in every form of that class. */
export function scalarForm<T>(codec: Codec<T>, show: (data: T) => Value, parse?: (value: Value) => T): Form {
  const form: Form = {
    read(from, node) {
      node.data = codec.read(from);
      node.value = show(node.data as T);
      node.shape = 'scalar';
    },
    write: (to, node) => codec.write(to, node.data as T),
  };
  return parse ? { ...form, parse: (className, value) => scalarNode(className, value, parse(value)) } : form;
}
