import type { ByteWriter } from '../../io/writer.ts';
import { expectVersion } from '../shared/envelope.ts';
import {
  type Description,
  type RestoreContext,
  type SnapshotFamily,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  type Verdict,
} from '../../model/snapshot.ts';
import { sized } from './binary-layout.ts';
import { arrayContent, mapContent } from './cells.ts';
import { type Embedded, readEmbedded } from './embedded.ts';
import { TYPE_UTILS } from './row-data.ts';
import { compareTypes, type SqlField, type SqlType, sqlTypeOf, typeText } from './sql-type.ts';

const VERSION = 3;

/** Mirrors the snapshots of ArrayDataSerializer, with one type, and MapDataSerializer, with two. */
export class CollectionDataSnapshot implements TypeSerializerSnapshot {
  readonly version = VERSION;
  readonly children = [];
  readonly fields: readonly SqlField[];

  /** `streams` hold the `types`. The serializers of those types are Java objects here, not snapshots. */
  constructor(
    readonly className: string,
    readonly types: readonly SqlType[],
    readonly streams: readonly Embedded[],
    readonly serializers: readonly Embedded[],
  ) {
    const names = types.length === 1 ? ['element'] : ['key', 'value'];
    this.fields = types.map((type, index) => ({ name: names[index]!, type }));
  }

  writeSnapshot(out: ByteWriter): void {
    for (const { bytes } of [...this.streams, ...this.serializers]) out.copy(bytes);
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    const [first, second] = this.types;
    return sized(second ? mapContent(first!, second, context) : arrayContent(first!, context));
  }

  /** Flink also compares the serializers, which it derives from the types. */
  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    return old instanceof CollectionDataSnapshot ? compareTypes(this.types, old.types) : 'incompatible';
  }

  describe(): Description {
    return {
      type: `${this.types.length === 1 ? 'ARRAY' : 'MAP'}<${this.types.map(typeText).join(', ')}>`,
      family: 'sql',
    };
  }
}

function collectionData(name: string, typeCount: number): SnapshotFamily {
  const className = `${TYPE_UTILS}.${name}Serializer$${name}SerializerSnapshot`;
  return {
    className,
    readSnapshot(input, version) {
      expectVersion(input, className, version, VERSION);
      const read = (): Embedded[] => Array.from({ length: typeCount }, () => readEmbedded(input));
      const streams = read();
      return new CollectionDataSnapshot(
        className,
        streams.map(({ root }) => sqlTypeOf(root, input)),
        streams,
        read(),
      );
    },
  };
}

export const ARRAY_DATA = collectionData('ArrayData', 1);
export const MAP_DATA = collectionData('MapData', 2);
