import type { ByteSource } from '../core/bytes/source.ts';

// A read costs a browser a millisecond or more however small it is, and `_metadata` can hold thousands of small states.
const BLOCK_BYTES = 256 * 1024;
const KEPT_BLOCKS = 32;

/** Of all sources together, the most recently used last. */
const blocks = new Map<string, Uint8Array>();
let lastSourceId = 0;

/** Serves reads that lie within one block from that block. Others go to the source. */
export function withBlockCache(source: ByteSource): ByteSource {
  const id = ++lastSourceId;
  return {
    ...source,
    async read(offset, length) {
      const start = offset - (offset % BLOCK_BYTES);
      if (offset + length > start + BLOCK_BYTES) return source.read(offset, length);
      const key = `${id} ${start}`;
      const block = blocks.get(key) ?? (await source.read(start, Math.min(BLOCK_BYTES, source.size - start)));
      blocks.delete(key);
      blocks.set(key, block);
      if (blocks.size > KEPT_BLOCKS) blocks.delete(blocks.keys().next().value!);
      // A copy, so that a header which is kept does not keep its whole block.
      return block.slice(offset - start, offset - start + length);
    },
  };
}
