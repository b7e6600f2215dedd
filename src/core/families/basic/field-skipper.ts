import type { ByteReader } from '../../io/reader.ts';
import { fixedSkip } from '../shared/simple.ts';
import { isAscii, STRING } from './string.ts';
import type { TypeSerializer } from '../../model/snapshot.ts';

const A_STRING = -1;
const ANY_OTHER = -2;

/** Steps over a POJO's fields: each is a boolean that tells a null, and otherwise its value. */
export class FieldSkipper {
  /** The field that `skip` was at when it threw. */
  failed = 0;
  private readonly sizes: Int32Array;

  constructor(private readonly fields: readonly TypeSerializer[]) {
    this.sizes = Int32Array.from(fields, (one) => fixedSkip(one) ?? (one === STRING.serializer ? A_STRING : ANY_OTHER));
  }

  /** Notes in `starts` where each field starts. */
  skip(input: ByteReader, starts?: Int32Array): void {
    for (let index = 0; (index = this.skipPlain(input, index, starts)) < this.sizes.length; index++) {
      try {
        if (!input.boolean()) this.fields[index]!.skip(input);
      } catch (error) {
        this.failed = index;
        throw error;
      }
    }
  }

  /** Passes nulls, numbers and short ASCII strings without a call. Stops at any other field, and at any damage. */
  private skipPlain(input: ByteReader, first: number, starts: Int32Array | undefined): number {
    const { bytes, end: bound } = input;
    const { sizes } = this;
    let at = input.pos;
    let index = first;
    for (; index < sizes.length; index++) {
      if (starts) starts[index] = at;
      if (at >= bound) break;
      const flag = bytes[at]!;
      let size = flag === 0 ? sizes[index]! : 0;
      if (size === A_STRING && at + 1 < bound) {
        // A string's first byte is its length plus one, and so the size of the whole.
        size = bytes[at + 1]!;
        if (size === 0 || !isAscii(input, at + 1, at + 1 + size)) break;
      }
      if (flag > 1 || size < 0 || at + 1 + size > bound) break;
      at += 1 + size;
    }
    input.pos = at;
    return index;
  }
}
