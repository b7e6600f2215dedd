import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import type {
  Description,
  RestoreContext,
  SnapshotFamily,
  TypeSerializer,
  TypeSerializerSnapshot,
  Verdict,
} from '../../model/snapshot.ts';
import type { Flaw } from '../extraction/pojo-rules.ts';
import { expectVersion } from '../shared/envelope.ts';
import { type OptionalEntry, readOptionalMap, writeOptionalMap } from '../shared/optional-map.ts';
import { kryoSerializer } from './serializer.ts';
import { isFlink1Instance, type KryoSettings, type Registration } from './settings.ts';

const KRYO_PACKAGE = 'org.apache.flink.api.java.typeutils.runtime.kryo';
const CLASS_NAME = `${KRYO_PACKAGE}.KryoSerializerSnapshot`;
const VERSION = 2;

// The ordinals of KryoRegistration.SerializerDefinitionType.
const UNSPECIFIED = 0;
const BY_CLASS = 1;
const BY_INSTANCE = 2;

/** Flink ends every list with this, or with Avro's real class if the job has flink-avro. */
export const AVRO_PLACEHOLDER: OptionalEntry<string, Registration> = {
  name: 'org.apache.avro.generic.GenericData$Array',
  key: 'org.apache.avro.generic.GenericData$Array',
  value: {
    className: `${KRYO_PACKAGE}.Serializers$DummyAvroRegisteredClass`,
    serializerClass: `${KRYO_PACKAGE}.Serializers$DummyAvroKryoSerializerClass`,
  },
};

const rest = (frame: ByteReader): Uint8Array => frame.take(frame.remaining).slice();

function readName(frame: ByteReader): string {
  const name = frame.utf();
  frame.expectEnd('a class name in a Kryo snapshot');
  return name;
}

function readRegistration(frame: ByteReader): Registration {
  const className = frame.utf();
  const kind = frame.i32();
  if (kind === BY_CLASS) return { className, serializerClass: readName(frame) };
  if (kind === BY_INSTANCE) return { className, serializerInstance: rest(frame) };
  if (kind !== UNSPECIFIED) throw frame.error('bad-value', `${kind} is no kind of Kryo registration`, frame.pos - 4);
  frame.expectEnd('a Kryo registration');
  return { className };
}

function writeRegistration(out: ByteWriter, { className, serializerClass, serializerInstance }: Registration): void {
  out.utf(className);
  out.i32(serializerClass !== undefined ? BY_CLASS : serializerInstance ? BY_INSTANCE : UNSPECIFIED);
  if (serializerClass !== undefined) out.utf(serializerClass);
  else if (serializerInstance) out.copy(serializerInstance);
}

type Entries = readonly OptionalEntry<unknown, unknown>[];

function mergeVerdict(old: Entries, current: Entries): Verdict {
  const supplied = new Set(current.map((entry) => entry.name));
  const lacking = (entry: Entries[number]): boolean => entry.key === undefined || entry.value === undefined;
  if (old.some((entry) => lacking(entry) && !supplied.has(entry.name))) return 'incompatible';
  return old.every((entry, index) => entry.name === current[index]?.name) ? 'as-is' : 'reconfigured';
}

/** Mirrors KryoSerializerSnapshot, which holds no fields, no ids and no version of Kryo. */
export class KryoSnapshot implements TypeSerializerSnapshot {
  readonly className = CLASS_NAME;
  readonly version = VERSION;
  readonly isExtracted = true;
  readonly schemalessFormat = 'Kryo';
  readonly children = [];

  constructor(
    readonly userClass: string,
    readonly settings: KryoSettings,
  ) {}

  get registeredClasses(): readonly string[] {
    return this.settings.registrations.map(({ name }) => name);
  }

  writeSnapshot(out: ByteWriter): void {
    const name = (text: string): void => out.utf(text);
    out.utf(this.userClass);
    writeOptionalMap(out, this.settings.registrations, name, (entry) => writeRegistration(out, entry));
    writeOptionalMap(out, this.settings.defaultInstances, name, (bytes) => out.copy(bytes));
    writeOptionalMap(out, this.settings.defaultClasses, name, name);
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    return kryoSerializer(this, context);
  }

  /** Flink's own verdict, which looks at names alone: whether the bytes still read is judged in compare.ts. */
  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    if (!(old instanceof KryoSnapshot) || old.userClass !== this.userClass) return 'incompatible';
    const verdicts = (['registrations', 'defaultInstances', 'defaultClasses'] as const).map((list) =>
      mergeVerdict(old.settings[list], this.settings[list]),
    );
    return (['incompatible', 'reconfigured'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'as-is';
  }

  describe(): Description {
    const { registrations, defaultInstances, defaultClasses } = this.settings;
    const instance = 'a Java-serialized serializer';
    const facts: [string, string][] = [['class', this.userClass]];
    for (const { name, value } of registrations) {
      const serializer = value?.serializerInstance ? instance : value?.serializerClass;
      if (name === AVRO_PLACEHOLDER.name || (name === this.userClass && !serializer)) continue;
      facts.push(['registered', serializer ? `${name} with ${serializer}` : name]);
    }
    for (const { name } of defaultInstances) facts.push(['default serializer', `${name} with ${instance}`]);
    for (const { name, value } of defaultClasses) facts.push(['default serializer', `${name} with ${value ?? 'none'}`]);
    return { type: shortName(this.userClass), family: 'kryo', facts };
  }

  withUserClass(name: string): KryoSnapshot {
    return this.withClassNames((old) => (old === this.userClass ? name : old));
  }

  /** A copy in which every class, registered ones too, has the name that `rename` gives it. */
  withClassNames(rename: (name: string) => string): KryoSnapshot {
    const renamed = <Item>(entry: OptionalEntry<string, Item>): OptionalEntry<string, Item> => ({
      ...entry,
      name: rename(entry.name),
      key: entry.key && rename(entry.key),
    });
    return new KryoSnapshot(rename(this.userClass), {
      registrations: this.settings.registrations.map(({ value, ...entry }) =>
        renamed({ ...entry, value: value && { ...value, className: rename(value.className) } }),
      ),
      defaultInstances: this.settings.defaultInstances.map(renamed),
      defaultClasses: this.settings.defaultClasses.map(renamed),
    });
  }
}

export const KRYO: SnapshotFamily = {
  className: CLASS_NAME,
  readSnapshot(input, version) {
    expectVersion(input, CLASS_NAME, version, VERSION);
    return new KryoSnapshot(input.utf(), {
      registrations: readOptionalMap(input, readName, readRegistration),
      defaultInstances: readOptionalMap(input, readName, rest),
      defaultClasses: readOptionalMap(input, readName, readName),
    });
  },
};

/**
 * The snapshot that a new job makes for a class (named as `Class.getName()` does). Registrations belong to the job and
 * not to its classes, so they are taken from `like`, any Kryo snapshot of the old job, best that of the same class.
 */
export function newKryoSnapshot(className: string, flinkMajor: 1 | 2, like?: KryoSnapshot): KryoSnapshot {
  type Entry = OptionalEntry<string, Registration>;
  const own: Entry = { name: className, key: className, value: { className } };
  const entries = new Map<string, Entry>([[className, own]]);
  for (const entry of like?.settings.registrations ?? [AVRO_PLACEHOLDER]) {
    const { serializerClass, serializerInstance } = entry.value ?? {};
    // A snapshot's own class leads its list, whether or not the job registered it.
    if (entry.name === like?.userClass && serializerClass === undefined && !serializerInstance) continue;
    // Flink compares names only, and the placeholder loads with and without flink-avro.
    const stale = entry.name === AVRO_PLACEHOLDER.name && flinkMajor === 2 && isFlink1Instance(serializerInstance);
    entries.set(entry.name, stale ? AVRO_PLACEHOLDER : entry);
  }
  return new KryoSnapshot(className, {
    defaultInstances: [],
    defaultClasses: [],
    ...like?.settings,
    registrations: [...entries.values()],
  });
}

/** The snapshot of a type that extraction left to Kryo, which still knows why. */
export class KryoFallback extends KryoSnapshot {
  constructor(
    { userClass, settings }: KryoSnapshot,
    readonly flaw: Flaw,
  ) {
    super(userClass, settings);
  }
}
