import { ValueError } from '../../io/errors.ts';
import { ByteReader } from '../../io/reader.ts';
import { toBase64 } from '../../io/text.ts';
import { flagged } from '../shared/layouts.ts';
import type { TypeSerializer } from '../../model/snapshot.ts';
import type { Transcode } from './transcode.ts';

/** For a Map within a value whose keys change: Flink would keep only one of two entries whose keys became equal. */
export function withDistinctKeys(transcode: Transcode, newKey: TypeSerializer, newValue: TypeSerializer): Transcode {
  const nullableValue = flagged(newValue);
  return (input, out) => {
    const start = out.length;
    transcode(input, out);
    const written = new ByteReader(out.bytes, { ...input.placeAt(input.pos), unpacked: true }, start, out.length);
    const seen = new Set<string>();
    for (let left = written.count(); left > 0; left--) {
      const keyStart = written.pos;
      newKey.skip(written);
      if (seen.size === seen.add(toBase64(out.bytes.subarray(keyStart, written.pos))).size) {
        throw new ValueError('two keys of this map become equal, so one of their values would be lost');
      }
      nullableValue.skip(written);
    }
  };
}
