import { expect, test } from 'vitest';
import { blockCached } from './block-cache.ts';
import { SourceCursor } from './cursor.ts';
import { InputError } from './errors.ts';
import { memorySource } from './source.ts';

const WORDS = Uint32Array.from({ length: 5_000_000 }, (_, index) => index);
const SOURCE = memorySource('words', new Uint8Array(WORDS.buffer));

/** Reads items of `size` bytes up to `end`, and counts those that do not start with their own place. */
async function misplaced(cursor: SourceCursor, size: number, end = SOURCE.size): Promise<number> {
  let wrong = 0;
  for (let at = cursor.offset; at + size <= end; at += size)
    if ((await cursor.parse((input) => input.view.getUint32(input.skip(size), true))) !== at / 4) wrong++;
  return wrong;
}

test.each([5000, 100_000, 4_500_000])(
  'windows that are read ahead give items of %i bytes in their places',
  async (size) => {
    const cursor = new SourceCursor(SOURCE);
    expect(await misplaced(cursor, size)).toBe(0);
    cursor.seek(400);
    expect(await misplaced(cursor, size)).toBe(0);
  },
);

test('a window that fails while it is read ahead fails the reader only when it gets there', async () => {
  const read: typeof SOURCE.read = (offset, length) =>
    offset > 5e6 ? Promise.reject(new InputError('gone')) : SOURCE.read(offset, length);
  const cursor = new SourceCursor({ ...SOURCE, read });
  expect(await misplaced(cursor, 5000, 5e6)).toBe(0);
  await expect(misplaced(cursor, 5000)).rejects.toThrow('gone');
});

test('small reads share a block, also around its ends', async () => {
  let reads = 0;
  const cached = blockCached({ ...SOURCE, read: (offset, length) => (reads++, SOURCE.read(offset, length)) });
  for (let at = 0; at < 600_000; at += 1000) expect(await cached.read(at, 1000)).toEqual(await SOURCE.read(at, 1000));
  expect(await cached.read(SOURCE.size - 4, 4)).toEqual(await SOURCE.read(SOURCE.size - 4, 4));
  expect(reads).toBe(6);
});
