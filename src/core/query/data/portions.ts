import { ByteReader } from '../../io/reader.ts';
import type { Entry } from '../../model/entry.ts';
import { type DecodeContext, restoreSerializer } from '../../model/snapshot.ts';
import type { EntryCodec } from '../../savepoint/entry-codec.ts';
import { type EntryBatch, entryCount } from '../../savepoint/part.ts';
import { boundsOf, listHead, valueSize } from '../large-value.ts';

/** An entry, or some elements of its list. */
export interface Portion {
  readonly entry: Entry;
  readonly firstElement: number;
}

const PORTION_BYTES = 256 * 1024;

/** A batch's entries, decoded. A long list comes a part at a time, so that it is never decoded whole. */
export async function* portionsOf(
  codec: EntryCodec,
  batch: EntryBatch,
  decoding: DecodeContext,
  portionBytes = PORTION_BYTES,
): AsyncGenerator<Portion[]> {
  const indexes = Array.from({ length: entryCount(batch) }, (_, index) => index);
  const isLongList = (index: number): boolean =>
    valueSize({ batch, index }) > portionBytes && listHead({ codec, batch, index }, decoding, 1) !== undefined;
  const long = new Set(indexes.filter(isLongList));
  yield indexes
    .filter((index) => !long.has(index))
    .map((index) => ({ entry: codec.decode(batch, index), firstElement: 0 }));
  for (const index of long) {
    const element = restoreSerializer(codec.schema.value!, decoding);
    const [keyStart, keyEnd, valueStart, valueEnd] = boundsOf(batch, index);
    const input = new ByteReader(batch.input.bytes, batch.input.origin, valueStart, valueEnd);
    for (let passed = 0; input.pos < valueEnd; ) {
      const [start, firstElement] = [input.pos, passed];
      // Each step passes an element and the comma after it, which `listHead` has checked.
      for (; input.pos < Math.min(valueEnd, start + portionBytes); input.pos++, passed++) element.skip(input);
      const bounds = [keyStart, keyEnd, start, input.pos - 1];
      yield [{ entry: codec.decode({ ...batch, bounds }, 0), firstElement }];
    }
  }
}
