import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { toBase64 } from '../../io/text.ts';
import { doubleValue, floatValue } from '../../model/numbers.ts';
import type { Value, ValueObject } from '../../model/value.ts';

// Each level of bytes may be tried as a message, so the depth bounds the work.
const MAX_DEPTH = 32;
const CONTROL_CHARACTER = /(?![\t\n\r])\p{Cc}/u;
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function printable(bytes: Uint8Array): string | undefined {
  try {
    const text = utf8.decode(bytes);
    return CONTROL_CHARACTER.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

function delimited(bytes: Uint8Array, depth: number): Value {
  const text = printable(bytes);
  // A line feed is also the tag of a delimited field 1.
  if (text !== undefined && !text.startsWith('\n')) return text;
  return message(bytes, depth + 1) ?? text ?? { bytes: toBase64(bytes) };
}

function fixed32(bits: number): Value {
  return { fixed32: bits, float: floatValue(new Float32Array(Uint32Array.of(bits).buffer)[0]!) };
}

function fixed64(bits: bigint): Value {
  return { fixed64: bits, double: doubleValue(new Float64Array(BigUint64Array.of(bits).buffer)[0]!) };
}

function field(reader: BinaryReader, type: WireType, depth: number): Value | undefined {
  switch (type) {
    case WireType.Varint:
      return BigInt(reader.int64());
    case WireType.Bit32:
      return fixed32(reader.fixed32());
    case WireType.Bit64:
      return fixed64(BigInt(reader.fixed64()));
    case WireType.LengthDelimited:
      return delimited(reader.bytes(), depth);
    default:
      return undefined;
  }
}

function message(bytes: Uint8Array, depth: number): ValueObject | undefined {
  if (depth > MAX_DEPTH) return undefined;
  const fields = new Map<number, Value[]>();
  const reader = new BinaryReader(bytes);
  try {
    while (reader.pos < reader.len) {
      const [number, type] = reader.tag();
      const value = field(reader, type, depth);
      if (value === undefined) return undefined;
      if (!fields.get(number)?.push(value)) fields.set(number, [value]);
    }
  } catch {
    // The library has no error class of its own for bytes that are no message.
    return undefined;
  }
  return Object.fromEntries([...fields].map(([number, values]) => [number, values.length > 1 ? values : values[0]!]));
}

/**
 * A Protocol Buffers message by field number, or undefined if the bytes are none. A number that repeats holds an array.
 * The wire format has no types: delimited bytes show as text if they are, else as a message if they parse as one.
 */
export function viewProtobuf(bytes: Uint8Array): ValueObject | undefined {
  return message(bytes, 0);
}
