import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { sameSnapshot } from '../shared/envelope.ts';
import type {
  Description,
  NestedSnapshot,
  RestoreContext,
  SnapshotReader,
  TypeSerializer,
  TypeSerializerSnapshot,
  Verdict,
} from '../../model/snapshot.ts';
import type { Value } from '../../model/value.ts';

/** What a described layout or a plugin says of a snapshot that is neither Flink's own nor composite. */
export interface FreeFormBehaviour {
  /** What the body holds. */
  readonly data: unknown;
  readonly description: Omit<Description, 'family'>;
  serializer(context: RestoreContext): TypeSerializer;
  /** Asked of a stored snapshot that is not the very same. */
  resolve(old: TypeSerializerSnapshot): Verdict;
  /** Turns a value that `old` read into one that this writes. Without it, values stay as they are. */
  migration?(old: TypeSerializerSnapshot): ((value: Value) => Value) | undefined;
}

/** It keeps the bytes of its body, so it is written back the same whatever was made of them. */
export class FreeFormSnapshot implements TypeSerializerSnapshot {
  readonly children: readonly NestedSnapshot[];

  constructor(
    readonly className: string,
    readonly version: number,
    readonly body: Uint8Array,
    nested: readonly TypeSerializerSnapshot[],
    readonly behaviour: FreeFormBehaviour,
  ) {
    this.children = nested.map((snapshot, index) => ({ label: `nested ${index}`, snapshot }));
  }

  writeSnapshot(out: ByteWriter): void {
    out.copy(this.body);
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    return this.behaviour.serializer(context);
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    return sameSnapshot(this, old) ? 'as-is' : this.behaviour.resolve(old);
  }

  describe(): Description {
    return { family: 'custom', ...this.behaviour.description };
  }
}

export interface Body<Data> {
  readonly data: Data;
  readonly bytes: Uint8Array;
  readonly nested: readonly TypeSerializerSnapshot[];
}

/** Runs `read`, and notes the bytes and the snapshots that it took. */
export function readBody<Data>(
  input: ByteReader,
  snapshots: SnapshotReader,
  read: (nested: SnapshotReader) => Data,
): Body<Data> {
  const start = input.pos;
  const nested: TypeSerializerSnapshot[] = [];
  const noted = (snapshot: TypeSerializerSnapshot): TypeSerializerSnapshot => {
    nested.push(snapshot);
    return snapshot;
  };
  const data = read({
    read: (from) => noted(snapshots.read(from)),
    readFramed: (frame) => noted(snapshots.readFramed(frame)),
  });
  return { data, bytes: input.bytes.slice(start, input.pos), nested };
}
