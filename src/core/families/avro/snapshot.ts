import type { ByteWriter } from '../../io/writer.ts';
import { expectVersion } from '../shared/envelope.ts';
import { readString, writeString } from '../basic/string.ts';
import type {
  Description,
  RestoreContext,
  SnapshotFamily,
  TypeSerializer,
  TypeSerializerSnapshot,
  Verdict,
} from '../../model/snapshot.ts';
import { canRead, sameSchema } from './compatibility.ts';
import { AvroSchemaError, parseSchema } from './parse.ts';
import { type AvroType, schemaText, typeText } from './schema.ts';
import { avroSerializer } from './values.ts';

// Mirrors AvroSerializerSnapshot. Version 1 has the schema alone, 2 a class before it, 3 both in Flink's long strings.
export const AVRO_SNAPSHOT_CLASS = 'org.apache.flink.formats.avro.typeutils.AvroSerializerSnapshot';
const CURRENT_VERSION = 3;

export const GENERIC_RECORD = 'org.apache.avro.generic.GenericRecord';
const GENERIC_CLASSES = [GENERIC_RECORD, 'org.apache.avro.generic.GenericData$Record'];

export class AvroSnapshot implements TypeSerializerSnapshot {
  readonly children = [];

  constructor(
    /** A generated or reflected class, or Avro's generic record. Version 1 does not store it. */
    readonly runtimeClass: string | undefined,
    readonly schema: AvroType,
    readonly text = schemaText(schema),
    readonly version = CURRENT_VERSION,
    readonly className = AVRO_SNAPSHOT_CLASS,
  ) {}

  get isGeneric(): boolean {
    return GENERIC_CLASSES.includes(this.runtimeClass ?? '');
  }

  get userClass(): string | undefined {
    return this.isGeneric ? undefined : this.runtimeClass;
  }

  writeSnapshot(out: ByteWriter): void {
    for (const text of this.version === 1 ? [this.text] : [this.runtimeClass!, this.text]) {
      if (this.version === CURRENT_VERSION) writeString(out, text);
      else out.utf(text);
    }
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    return avroSerializer(this.schema, context);
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    if (!(old instanceof AvroSnapshot)) return 'incompatible';
    if (sameSchema(old.schema, this.schema)) return 'as-is';
    return canRead(old.schema, this.schema) ? 'after-migration' : 'incompatible';
  }

  describe(): Description {
    const { schema, runtimeClass } = this;
    return {
      type: typeText(schema),
      family: 'avro',
      facts: [...(runtimeClass === undefined ? [] : [['class', runtimeClass] as const]), ['schema', this.text]],
      ...(schema.kind === 'record' && {
        columns: schema.fields.map(({ name, type }) => ({ label: name, path: [name], type: typeText(type) })),
      }),
    };
  }
}

export function avroFamily(className: string): SnapshotFamily {
  return {
    className,
    readSnapshot(input, version) {
      expectVersion(input, className, version, 1, CURRENT_VERSION);
      const start = input.pos;
      const readText = (): string => {
        const text = version === CURRENT_VERSION ? readString(input) : input.utf();
        if (text === null) throw input.error('bad-value', 'an Avro snapshot lacks its class or its schema', start);
        return text;
      };
      const runtimeClass = version === 1 ? undefined : readText();
      const text = readText();
      try {
        const schema = parseSchema({ name: 'the stored Avro schema', text });
        return new AvroSnapshot(runtimeClass, schema, text, version, className);
      } catch (error) {
        if (error instanceof AvroSchemaError) throw input.error('unsupported', error.message, start);
        throw error;
      }
    },
  };
}
