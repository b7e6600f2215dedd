import { FormatError, type Place } from './errors.ts';
import { LIMITS } from './limits.ts';

/** Unpacks one block whose unpacked `size` is known. */
export type Unpacker = (block: Uint8Array, size: number, place: Place) => Uint8Array;

// Four bytes of a run give at most 128 KiB, so a larger claim is damage.
const MAX_EXPANSION = 32 * 1024;

export async function loadZstd(): Promise<Unpacker> {
  const decoder = new (await import('zstddec')).ZSTDDecoder();
  await decoder.init();
  return (block, size, place) => {
    // The decoder takes a size of 0 as leave to believe the block, and shows a failure only by a wrong length.
    const isPossible = size > 0 && size <= Math.min(LIMITS.itemBytes, block.length * MAX_EXPANSION);
    const data = isPossible ? decoder.decode(block, size) : undefined;
    if (data?.length !== size) throw new FormatError('bad-value', place, 'a ZSTD block is damaged');
    return data;
  };
}
