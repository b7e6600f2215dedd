import { sameBytes } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { ofKind } from '../../java/serialization/model.ts';
import type {
  Description,
  NestedSnapshot,
  RestoreContext,
  SnapshotFamily,
  TypeSerializer,
  TypeSerializerSnapshot,
  Verdict,
} from '../../model/snapshot.ts';
import { MAP } from '../basic/collections.ts';
import { readNestedBlock, writeNestedBlock } from '../shared/composite.ts';
import { expectVersion, sameSnapshot } from '../shared/envelope.ts';
import { type Embedded, readEmbedded } from './embedded.ts';
import { TYPE_UTILS } from './row-data.ts';

const CLASS_NAME = `${TYPE_UTILS}.SortedMapSerializerSnapshot`;
const VERSION = 3;

/** The sort keys of a Top-N, with their counts. The values are laid out as a map's are. */
class SortedMapSnapshot implements TypeSerializerSnapshot {
  readonly className = CLASS_NAME;
  readonly version = VERSION;
  readonly children: readonly NestedSnapshot[];
  private readonly map: TypeSerializerSnapshot;

  constructor(
    private readonly comparator: Embedded,
    private readonly nested: readonly TypeSerializerSnapshot[],
  ) {
    this.map = MAP.create(nested);
    this.children = this.map.children;
  }

  writeSnapshot(out: ByteWriter): void {
    out.copy(this.comparator.bytes);
    writeNestedBlock(out, this.nested);
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    return this.map.restoreSerializer(context);
  }

  /** Flink asks the comparator's own `equals`, and never compares the keys and values that it goes on to read. */
  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    if (!(old instanceof SortedMapSnapshot)) return 'incompatible';
    return sameBytes(this.comparator.bytes, old.comparator.bytes) && sameSnapshot(this.map, old.map)
      ? 'as-is'
      : 'unknown';
  }

  describe(): Description {
    const comparator = ofKind(this.comparator.root, 'object')?.descriptor.name;
    return {
      type: `Sorted${this.map.describe().type}`,
      family: 'sql',
      facts: comparator ? [['comparator', comparator]] : [],
    };
  }

  withChildren(children: readonly TypeSerializerSnapshot[]): SortedMapSnapshot {
    return new SortedMapSnapshot(this.comparator, children);
  }
}

export const SORTED_MAP: SnapshotFamily = {
  className: CLASS_NAME,
  readSnapshot(input, version, snapshots) {
    expectVersion(input, CLASS_NAME, version, VERSION);
    const [comparator, nested] = [readEmbedded(input), readNestedBlock(input, snapshots)];
    if (nested.length !== 2) throw input.error('bad-length', `a sorted map has ${nested.length} nested snapshots`);
    return new SortedMapSnapshot(comparator, nested);
  },
};
