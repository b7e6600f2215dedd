import { ExplorerError } from '../io/errors.ts';
import { ByteReader } from '../io/reader.ts';
import { type DecodeContext, restoreSerializer } from '../model/snapshot.ts';
import { LIST_DELIMITER } from '../savepoint/entry-layout.ts';
import { BOUNDS_PER_ENTRY, type EntryBatch } from '../savepoint/part.ts';
import type { LocatedEntry } from './filter/filter.ts';

export type EntryBounds = readonly [keyStart: number, keyEnd: number, valueStart: number, valueEnd: number];

export function boundsOf({ bounds }: EntryBatch, index: number): EntryBounds {
  const at = index * BOUNDS_PER_ENTRY;
  return [bounds[at]!, bounds[at + 1]!, bounds[at + 2]!, bounds[at + 3]!];
}

export function valueSize({ batch, index }: Pick<LocatedEntry, 'batch' | 'index'>): number {
  const [, , start, end] = boundsOf(batch, index);
  return end - start;
}

/**
 * An entry of a list state cut to its first `limit` elements, and how many it has in all. The rest are stepped over,
 * not decoded. Gives nothing for another kind of state, or where the elements cannot be told apart.
 */
export function listHead<Entry extends Omit<LocatedEntry, 'view'>>(
  entry: Entry,
  decoding: DecodeContext,
  limit: number,
): { readonly head: Entry; readonly length: number } | undefined {
  const { codec, batch, index } = entry;
  if (codec.kind !== 'list' || batch.unsplit !== undefined) return undefined;
  const [keyStart, keyEnd, start, end] = boundsOf(batch, index);
  const element = restoreSerializer(codec.schema.value!, decoding);
  const input = new ByteReader(batch.input.bytes, batch.input.origin, start, end);
  let headEnd = end;
  let length = 0;
  try {
    while (input.remaining > 0) {
      if (length > 0 && input.u8() !== LIST_DELIMITER) return undefined;
      element.skip(input);
      if (++length === limit) headEnd = input.pos;
    }
  } catch (error) {
    if (error instanceof ExplorerError) return undefined;
    throw error;
  }
  return { head: { ...entry, batch: { ...batch, bounds: [keyStart, keyEnd, start, headEnd] }, index: 0 }, length };
}
