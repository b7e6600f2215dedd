import { ExplorerError } from '../io/errors.ts';
import type { ByteReader } from '../io/reader.ts';
import { type TypeSerializer, VARIABLE_LENGTH } from './snapshot.ts';
import { type Value, rawValue } from './value.ts';

/** Sound bytes whose layout is not known. Where they end is not known either, so all up to the bound is lost. */
export class Undecodable extends ExplorerError {
  override name = 'Undecodable';
  /** What was decoded before the unknown bytes, by the serializer that passed this on last. */
  partial: { readonly owner: TypeSerializer; readonly value: Value } | undefined;

  /** `needsClass` is the class that wrote the bytes, where giving it would decode them. */
  constructor(
    message: string,
    readonly needsClass?: string,
  ) {
    super(message);
  }
}

export function opaqueSerializer(reason: string, needsClass?: string): TypeSerializer {
  const refuse = (): never => {
    throw new Undecodable(reason, needsClass);
  };
  return { length: VARIABLE_LENGTH, read: refuse, skip: refuse, write: refuse };
}

/** What can be shown of the value that `serializer` failed to read from `start`: its sound part, or raw bytes. */
export function salvage(error: Undecodable, serializer: TypeSerializer, input: ByteReader, start: number): Value {
  if (error.partial?.owner === serializer) return error.partial.value;
  return rawValue(input.bytes.subarray(start, input.end), error.message, error.needsClass);
}

/** Stands for a field that follows undecodable bytes, and lies somewhere in them. */
export function lostAfter(field: string): Value {
  return rawValue(new Uint8Array(0), `It follows ${field}, whose end is not known; its bytes are among that field's.`);
}

/** Reads `inner` as the last part of `owner`'s value, and keeps what is sound if it turns out undecodable. */
export function readLast(
  owner: TypeSerializer,
  inner: TypeSerializer,
  input: ByteReader,
  wrap: (value: Value) => Value,
): Value {
  const start = input.pos;
  try {
    return wrap(inner.read(input));
  } catch (error) {
    if (error instanceof Undecodable) error.partial = { owner, value: wrap(salvage(error, inner, input, start)) };
    throw error;
  }
}
