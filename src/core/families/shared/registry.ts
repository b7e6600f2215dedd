import type { ByteReader } from '../../io/reader.ts';
import type { SnapshotFamily, SnapshotReader, TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { ResumingReader } from './unknown-snapshot-end.ts';
import { UnknownSnapshotError } from './unknown.ts';

/** Maps the names of snapshot classes to the families that read them. */
export class SnapshotRegistry implements SnapshotReader {
  private readonly families: ReadonlyMap<string, SnapshotFamily>;

  /** Of two with the same class name, the later is used. */
  constructor(families: readonly SnapshotFamily[]) {
    this.families = new Map(families.map((family) => [family.className, family]));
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
    return this.resuming().readFramed(frame);
  }

  /** A reader that can get past unknown snapshots, in input whose end is known. */
  resuming(): ResumingReader {
    return new ResumingReader((className) => this.family(className));
  }
}
