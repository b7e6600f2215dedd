import { FormatError } from '../bytes/errors.ts';
import type { ByteReader } from '../bytes/reader.ts';
import { BUILT_IN_FAMILIES } from './families.ts';
import type { SnapshotFamily, SnapshotReader, TypeSerializerSnapshot } from './type-serializer.ts';
import { UnknownSnapshot, UnknownSnapshotError } from './unknown.ts';

/** Maps the names of snapshot classes to the families that read them. */
export class SnapshotRegistry implements SnapshotReader {
  private readonly families: ReadonlyMap<string, SnapshotFamily>;

  /** `added` families take the place of built-in ones with the same class name. */
  constructor(readonly added: readonly SnapshotFamily[] = []) {
    this.families = new Map([...BUILT_IN_FAMILIES, ...added].map((family) => [family.className, family]));
  }

  family(className: string): SnapshotFamily | undefined {
    return this.families.get(className);
  }

  read(input: ByteReader): TypeSerializerSnapshot {
    const place = input.placeAt(input.pos);
    const className = input.utf();
    const version = input.i32();
    const family = this.family(className);
    if (!family) throw new UnknownSnapshotError(place, className);
    return input.nested(() => family.readSnapshot(input, version, this));
  }

  readFramed(frame: ByteReader): TypeSerializerSnapshot {
    const start = frame.pos;
    try {
      const snapshot = this.read(frame);
      frame.expectEnd(`the snapshot ${snapshot.className}`);
      return snapshot;
    } catch (error) {
      if (!(error instanceof FormatError) || error.code !== 'unsupported') throw error;
      frame.pos = start;
      const reason =
        error instanceof UnknownSnapshotError
          ? `The serializer snapshot ${error.className} is not known.`
          : error.message;
      return new UnknownSnapshot(frame.utf(), frame.i32(), frame.take(frame.remaining).slice(), [], reason);
    }
  }
}
