import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';

// Mirrors LinkedOptionalMapSerializer, whose frames are the only lengths within snapshots.
const HEADER = 0x4f2c69a3d70n;

export interface OptionalEntry<Key, Item> {
  readonly name: string;
  readonly key: Key | undefined;
  readonly value: Item | undefined;
}

export function readOptionalMap<Key, Item>(
  input: ByteReader,
  readKey: (frame: ByteReader) => Key,
  readValue: (frame: ByteReader) => Item,
): OptionalEntry<Key, Item>[] {
  if (input.i64() !== HEADER) throw input.error('bad-magic', 'a map within a snapshot lacks its mark', input.pos - 8);
  const optional = <T>(read: (frame: ByteReader) => T): T | undefined =>
    input.boolean() ? read(input.frame(input.i32())) : undefined;
  return input.list(() => ({ name: input.utf(), key: optional(readKey), value: optional(readValue) }));
}

export function writeOptionalMap<Key, Item>(
  out: ByteWriter,
  entries: readonly OptionalEntry<Key, Item>[],
  writeKey: (key: Key) => void,
  writeValue: (value: Item) => void,
): void {
  const optional = <T>(part: T | undefined, write: (part: T) => void): void => {
    out.boolean(part !== undefined);
    if (part !== undefined) out.frame(() => write(part));
  };
  out.i64(HEADER);
  out.list(entries, ({ name, key, value }) => {
    out.utf(name);
    optional(key, writeKey);
    optional(value, writeValue);
  });
}
