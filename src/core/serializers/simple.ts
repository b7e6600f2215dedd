import type { ByteReader } from '../bytes/reader.ts';
import type { ByteWriter } from '../bytes/writer.ts';
import { expectVersion } from './envelope.ts';
import type { Description, SnapshotFamily, TypeSerializer, TypeSerializerSnapshot } from './type-serializer.ts';
import type { Value } from './value.ts';

const CURRENT_VERSION = 3;
const VERSION_WITH_CLASS_NAME = 2;

export interface SimpleDefinition extends Partial<Description> {
  readonly className: string;
  readonly type: string;
  readonly serializer: TypeSerializer;
}

/** A snapshot with no data of its own. It is its own family. */
export interface SimpleSnapshot extends TypeSerializerSnapshot, SnapshotFamily {
  readonly serializer: TypeSerializer;
}

/** Mirrors SimpleTypeSerializerSnapshot: compatible with itself alone. */
export function defineSimple({ className, serializer, ...description }: SimpleDefinition): SimpleSnapshot {
  const current: SimpleSnapshot = {
    className,
    serializer,
    version: CURRENT_VERSION,
    children: [],
    writeSnapshot: () => {},
    restoreSerializer: () => serializer,
    resolveSchemaCompatibility: (old) => (old.className === className ? 'as-is' : 'incompatible'),
    describe: () => ({ family: 'built-in', ...description }),
    readSnapshot(input, version) {
      expectVersion(input, className, version, VERSION_WITH_CLASS_NAME, CURRENT_VERSION);
      if (version === CURRENT_VERSION) return current;
      const serializerClass = input.utf();
      return { ...current, version, writeSnapshot: (out) => out.utf(serializerClass) };
    },
  };
  return current;
}

export function fixedSize(
  length: number,
  read: (input: ByteReader) => Value,
  write: (out: ByteWriter, value: Value) => void,
): TypeSerializer {
  return { length, read, write, skip: (input) => void input.skip(length) };
}

/** The name that Flink gives the snapshot class nested in one of its basic serializers. */
export function basicSnapshotClass(name: string, folder = ''): string {
  return `org.apache.flink.api.common.typeutils.base.${folder}${name}Serializer$${name}SerializerSnapshot`;
}
