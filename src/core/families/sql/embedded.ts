import { ByteReader } from '../../io/reader.ts';
import { bytesOf } from '../../io/writer.ts';
import type { Content } from '../../java/serialization/model.ts';
import { readJavaStream } from '../../java/serialization/read.ts';
import { writeJavaStream } from '../../java/serialization/write.ts';

/** A Java serialization stream within a snapshot. It keeps its bytes, so that it is written back the same. */
export interface Embedded {
  readonly bytes: Uint8Array;
  readonly root: Content;
}

export function readEmbedded(input: ByteReader): Embedded {
  const start = input.pos;
  readJavaStream(input);
  // The graph holds views of what it was read from, and must not pin the whole window.
  const bytes = Uint8Array.from(input.bytes.subarray(start, input.pos));
  return { bytes, root: readJavaStream(new ByteReader(bytes, input.placeAt(start))) };
}

export function embed(root: Content): Embedded {
  return { bytes: bytesOf((out) => writeJavaStream(out, root)), root };
}
