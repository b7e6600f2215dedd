import { FormatError, type Place } from './errors.ts';

const MIN_MATCH = 4;
const LENGTH_GOES_ON = 15;
// Each further byte of a length adds at most 255, so a larger claim is damage.
const MAX_EXPANSION = 255;
// Below this size a loop beats a call.
const SHORT_COPY = 32;

/** One block of the LZ4 block format, which does not hold its own `size`. */
export function unlz4(block: Uint8Array, size: number, place: Place): Uint8Array {
  const damaged = (): FormatError => new FormatError('bad-value', place, 'an LZ4 block is damaged');
  if (size > block.length * MAX_EXPANSION) throw damaged();
  const out = new Uint8Array(size);
  let [from, to] = [0, 0];

  function length(first: number): number {
    let total = first;
    for (let more = first === LENGTH_GOES_ON; more; more = block[from++] === 255) {
      if (from >= block.length) throw damaged();
      total += block[from]!;
    }
    return total;
  }

  while (from < block.length) {
    const token = block[from++]!;
    const literals = length(token >>> 4);
    if (from + literals > block.length || to + literals > size) throw damaged();
    if (literals > SHORT_COPY) out.set(block.subarray(from, from + literals), to);
    else for (let index = 0; index < literals; index++) out[to + index] = block[from + index]!;
    from += literals;
    to += literals;
    if (from === block.length) break;
    if (from + 2 > block.length) throw damaged();
    const distance = block[from++]! | (block[from++]! << 8);
    const end = to + length(token & 0xf) + MIN_MATCH;
    if (distance === 0 || distance > to || end > size) throw damaged();
    // A match may overlap what it writes, so it is copied byte by byte.
    for (; to < end; to++) out[to] = out[to - distance]!;
  }
  if (to !== size) throw damaged();
  return out;
}
