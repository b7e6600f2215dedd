import type { ByteReader } from '../bytes/reader.ts';
import { fixedSkip } from './simple.ts';
import { STRING, skipString } from './string.ts';
import type { TypeSerializer } from './type-serializer.ts';

const A_STRING = -1;
const ANY_OTHER = -2;

/** Steps over the parts of a value. Numbers and strings, which most are, cost no call through their serializer. */
export class PartSkipper {
  private readonly sizes: readonly number[];

  constructor(private readonly parts: readonly TypeSerializer[]) {
    this.sizes = parts.map((part) => fixedSkip(part) ?? (part === STRING.serializer ? A_STRING : ANY_OTHER));
  }

  skip(input: ByteReader, index: number): void {
    const size = this.sizes[index]!;
    if (size >= 0) input.skip(size);
    else if (size === A_STRING) skipString(input);
    else this.parts[index]!.skip(input);
  }
}
