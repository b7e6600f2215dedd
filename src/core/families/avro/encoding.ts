import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';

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
