import { FormatError, type Place } from '../../io/errors.ts';
import { toHex } from '../../io/text.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import { sameSnapshot } from './envelope.ts';
import type {
  Description,
  NestedSnapshot,
  SnapshotFamily,
  TypeSerializer,
  TypeSerializerSnapshot,
  Verdict,
} from '../../model/snapshot.ts';
import { opaqueSerializer } from '../../model/undecodable.ts';

/** A snapshot class that no family reads, where nothing tells where its body ends. */
export class UnknownSnapshotError extends FormatError {
  constructor(
    place: Place,
    readonly className: string,
    why = 'nothing tells where it ends',
  ) {
    super('unsupported', place, `the serializer snapshot ${className} is not known, and ${why}`);
  }
}

/** A family that reads the values of a snapshot but not its body, whose end is found as an unknown one's is. */
export interface AdoptingFamily extends SnapshotFamily {
  adopt?(unknown: UnknownSnapshot): TypeSerializerSnapshot;
}

export function reasonFor(className: string): string {
  return `The serializer snapshot ${className} is not known.`;
}

/** A snapshot that is carried as bytes. Its values are shown raw and copied unchanged. */
export class UnknownSnapshot implements TypeSerializerSnapshot {
  constructor(
    readonly className: string,
    readonly version: number,
    readonly body: Uint8Array,
    /** Snapshots recognised within `body`, for display alone. */
    readonly children: readonly NestedSnapshot[] = [],
    readonly reason = reasonFor(className),
  ) {}

  writeSnapshot(out: ByteWriter): void {
    out.copy(this.body);
  }

  restoreSerializer(): TypeSerializer {
    return opaqueSerializer(this.reason);
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    return sameSnapshot(this, old) ? 'as-is' : 'unknown';
  }

  describe(): Description {
    const facts = [
      ['snapshot class', this.className],
      ['version', String(this.version)],
      ['bytes', toHex(this.body) || 'none'],
    ] as const;
    return { type: shortName(this.className), family: 'custom', facts };
  }
}
