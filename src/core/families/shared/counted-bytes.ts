import { toBase64 } from '../../io/text.ts';
import { TYPES } from '../../model/data-type.ts';
import { typed, type TypeSerializer, VARIABLE_LENGTH } from '../../model/snapshot.ts';
import { asBytes, asString, rawValue, type Value } from '../../model/value.ts';

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

function counted(
  count: TypeSerializer,
  show: (bytes: Uint8Array) => Value,
  store: (value: Value) => Uint8Array,
): TypeSerializer {
  return {
    length: VARIABLE_LENGTH,
    read: (input) => show(input.take(count.read(input) as number)),
    skip: (input) => void input.skip(input.checkCount(count.read(input) as number)),
    write(out, value) {
      const bytes = store(value);
      count.write(out, bytes.length);
      out.copy(bytes);
    },
  };
}

function decodeText(bytes: Uint8Array): Value {
  try {
    return decoder.decode(bytes);
  } catch {
    return rawValue(bytes, 'This text is not valid UTF-8.');
  }
}

/** A count and that many bytes, shown in base64. */
export function bytesSerializer(count: TypeSerializer): TypeSerializer {
  return typed(TYPES.bytes, counted(count, toBase64, asBytes));
}

/** A count and that many bytes of UTF-8. */
export function textSerializer(count: TypeSerializer): TypeSerializer {
  return typed(
    TYPES.string,
    counted(count, decodeText, (value) => encoder.encode(asString(value))),
  );
}
