import type { ByteReader } from '../../io/reader.ts';
import type { ByteWriter } from '../../io/writer.ts';
import { shortName } from '../../java/type-text.ts';
import { expectVersion, writeVersionedSnapshot } from '../shared/envelope.ts';
import { readOptionalMap, writeOptionalMap } from '../shared/optional-map.ts';
import { pojoSerializer } from './values.ts';
import {
  type Description,
  type NestedSnapshot,
  type RestoreContext,
  type SnapshotFamily,
  type SnapshotReader,
  type TypeSerializer,
  type TypeSerializerSnapshot,
  type Verdict,
  worstVerdict,
} from '../../model/snapshot.ts';

// Mirrors PojoSerializerSnapshot and PojoSerializerSnapshotData.
const CLASS_NAME = 'org.apache.flink.api.java.typeutils.runtime.PojoSerializerSnapshot';
const VERSION = 2;

export interface PojoField {
  readonly name: string;
  /** Absent for a field that its class had lost before this snapshot was taken. Its bytes are still there. */
  readonly declaringClass: string | undefined;
  readonly snapshot: TypeSerializerSnapshot;
}

export interface PojoSubclass {
  readonly name: string;
  readonly snapshot: TypeSerializerSnapshot;
}

export class PojoSnapshot implements TypeSerializerSnapshot {
  readonly className = CLASS_NAME;
  readonly version = VERSION;
  readonly isExtracted = true;
  readonly children: readonly NestedSnapshot[];

  constructor(
    readonly userClass: string,
    /** In the order of the bytes. */
    readonly fields: readonly PojoField[],
    /** Values name these by their index. */
    readonly registered: readonly PojoSubclass[] = [],
    /** Values name these by their class. The list holds those that the serializer had met, which may not be all. */
    readonly unregistered: readonly PojoSubclass[] = [],
  ) {
    this.children = [
      ...fields.map(({ name, snapshot }) => ({ label: name, snapshot })),
      ...registered.map(({ name, snapshot }) => ({ label: `registered subclass ${shortName(name)}`, snapshot })),
      ...unregistered.map(({ name, snapshot }) => ({ label: `subclass ${shortName(name)}`, snapshot })),
    ];
  }

  get subclasses(): readonly PojoSubclass[] {
    return [...this.registered, ...this.unregistered];
  }

  get declaringClasses(): readonly string[] {
    return this.fields.flatMap(({ declaringClass }) => declaringClass ?? []);
  }

  get ownWords(): readonly string[] {
    return this.subclasses.map(({ name }) => name);
  }

  writeSnapshot(out: ByteWriter): void {
    const writeValue = (snapshot: TypeSerializerSnapshot): void => writeVersionedSnapshot(out, snapshot);
    out.utf(this.userClass);
    const fields = this.fields.map(({ name, declaringClass, snapshot }) => ({
      name,
      key: declaringClass === undefined ? undefined : [declaringClass, name],
      value: snapshot,
    }));
    writeOptionalMap(out, fields, (names) => names.forEach((name) => out.utf(name)), writeValue);
    for (const subclasses of [this.registered, this.unregistered]) {
      writeOptionalMap(
        out,
        subclasses.map(({ name, snapshot }) => ({ name, key: true, value: snapshot })),
        () => {},
        writeValue,
      );
    }
  }

  restoreSerializer(context: RestoreContext): TypeSerializer {
    return pojoSerializer(this, context);
  }

  /**
   * The field that Flink pairs with a stored one. It looks the name up in the class that declared it and then
   * upwards, so a field that moved down into this class is a new field.
   */
  newSnapshotOf(old: PojoField): PojoField | undefined {
    const field = this.fields.find(({ name }) => name === old.name);
    const movedDown = field?.declaringClass === this.userClass && old.declaringClass !== this.userClass;
    return old.declaringClass === undefined || movedDown ? undefined : field;
  }

  resolveSchemaCompatibility(old: TypeSerializerSnapshot): Verdict {
    if (!(old instanceof PojoSnapshot) || old.userClass !== this.userClass) return 'incompatible';
    const verdicts = old.fields.map(
      (field) => this.newSnapshotOf(field)?.snapshot.resolveSchemaCompatibility(field.snapshot) ?? 'after-migration',
    );
    if (this.fields.length !== old.fields.length) verdicts.push('after-migration');
    old.registered.forEach(({ name, snapshot }, index) => {
      const next = this.registered.find((subclass) => subclass.name === name);
      if (next) verdicts.push(next.snapshot.resolveSchemaCompatibility(snapshot));
      if (next === undefined || next !== this.registered[index]) verdicts.push('reconfigured');
    });
    if (old.unregistered.length > 0) verdicts.push('reconfigured');
    return worstVerdict(verdicts);
  }

  describe(): Description {
    const fields = this.fields.filter((field) => field.declaringClass !== undefined);
    const columns = fields.map(({ name, snapshot }) => ({ label: name, path: [name], type: snapshot.describe().type }));
    if (this.subclasses.length > 0) columns.unshift({ label: '@class', path: ['@class'], type: 'subclass' });
    return { type: shortName(this.userClass), family: 'pojo', facts: [['class', this.userClass]], columns };
  }

  withChildren(children: readonly TypeSerializerSnapshot[]): PojoSnapshot {
    let next = 0;
    const replace = <Part>(parts: readonly Part[]): Part[] =>
      parts.map((part) => ({ ...part, snapshot: children[next++]! }));
    return new PojoSnapshot(this.userClass, replace(this.fields), replace(this.registered), replace(this.unregistered));
  }

  withUserClass(name: string): PojoSnapshot {
    const fields = this.fields.map((field) =>
      field.declaringClass === this.userClass ? { ...field, declaringClass: name } : field,
    );
    return new PojoSnapshot(name, fields, this.registered, this.unregistered);
  }

  withClassNames(rename: (name: string) => string): PojoSnapshot {
    const renamed = (list: readonly PojoSubclass[]): PojoSubclass[] =>
      list.map(({ name, snapshot }) => ({ name: rename(name), snapshot }));
    const fields = this.fields.map((field) => ({
      ...field,
      declaringClass: field.declaringClass && rename(field.declaringClass),
    }));
    return new PojoSnapshot(rename(this.userClass), fields, renamed(this.registered), renamed(this.unregistered));
  }

  withUnregistered(subclasses: readonly PojoSubclass[]): PojoSnapshot {
    return new PojoSnapshot(this.userClass, this.fields, this.registered, subclasses);
  }
}

function readEntries<Key>(
  input: ByteReader,
  nested: SnapshotReader,
  readKey: (frame: ByteReader) => Key,
): (PojoSubclass & { key: Key | undefined })[] {
  return readOptionalMap(input, readKey, (frame) => nested.readFramed(frame)).map(({ name, key, value }) => {
    if (!value) throw input.error('bad-value', `the snapshot of ${name} is absent from its POJO's snapshot`);
    return { name, key, snapshot: value };
  });
}

export const POJO: SnapshotFamily = {
  className: CLASS_NAME,
  readSnapshot(input, version, nested) {
    expectVersion(input, CLASS_NAME, version, VERSION);
    const userClass = input.utf();
    const fields = readEntries(input, nested, (frame) => frame.utf()).map(({ name, key, snapshot }) => ({
      name,
      declaringClass: key,
      snapshot,
    }));
    const subclasses = (): PojoSubclass[] =>
      readEntries(input, nested, () => true).map(({ name, snapshot }) => ({ name, snapshot }));
    return new PojoSnapshot(userClass, fields, subclasses(), subclasses());
  },
};
