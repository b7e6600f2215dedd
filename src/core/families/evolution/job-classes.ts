import type { ClassLibrary, JavaClass } from '../../java/model.ts';
import type { AvroNamed } from '../avro/schema.ts';
import { AvroSnapshot } from '../avro/snapshot.ts';
import type { CompositeSnapshot } from '../shared/composite.ts';
import { KryoSnapshot } from '../kryo/snapshot.ts';
import { PojoSnapshot, type PojoSubclass } from '../pojo/snapshot.ts';
import type { SnapshotRegistry } from '../shared/registry.ts';
import { type TypeSerializerSnapshot as Snapshot, walkSnapshots } from '../../model/snapshot.ts';
import { avroName } from '../avro/names.ts';
import { newCustomSnapshot } from '../custom/new-snapshot.ts';
import { flinkLacks } from '../extraction/flink-classes.ts';
import type { FlinkVersion } from '../../model/flink-version.ts';
import { fieldRule, renamedClass } from '../../plan/rules.ts';
import { EMPTY_PLAN, type Plan } from '../../plan/schema.ts';
import { Extractor } from '../extraction/extractor.ts';
import { extendsClass, hierarchyOf } from '../extraction/class-hierarchy.ts';
import { isFlinksOwn, isProvided, platformClass } from '../extraction/platform.ts';
import { named } from '../extraction/types.ts';

/** A snapshot in which every class has the name that `rename` gives it. */
export function renameSnapshot(snapshot: Snapshot, rename: (name: string) => string): Snapshot {
  if (snapshot instanceof KryoSnapshot) return snapshot.withClassNames(rename);
  const inner = (nested: Snapshot): Snapshot => renameSnapshot(nested, rename);
  if (snapshot instanceof PojoSnapshot) {
    const subclasses = (list: readonly PojoSubclass[]): PojoSubclass[] =>
      list.map(({ name, snapshot: nested }) => ({ name: rename(name), snapshot: inner(nested) }));
    const fields = snapshot.fields.map((field) => ({
      name: field.name,
      declaringClass: field.declaringClass && rename(field.declaringClass),
      snapshot: inner(field.snapshot),
    }));
    return new PojoSnapshot(
      rename(snapshot.userClass),
      fields,
      subclasses(snapshot.registered),
      subclasses(snapshot.unregistered),
    );
  }
  const renamed = snapshot.withChildren?.(snapshot.children.map((child) => inner(child.snapshot))) ?? snapshot;
  return (snapshot.userClass && renamed.withUserClass?.(rename(snapshot.userClass))) || renamed;
}

export interface JobClassesInput {
  readonly flink: FlinkVersion;
  /** The classes that were given or edited. */
  readonly given: ClassLibrary;
  /** Stands for the classes that were not touched. Without it, `given` is all that the job has. */
  readonly untouched?: ClassLibrary | undefined;
  /** The types of its .avsc files. */
  readonly schemas?: ReadonlyMap<string, AvroNamed> | undefined;
  readonly plan?: Plan | undefined;
  /** Every distinct snapshot that the old job stored, nested ones too. */
  readonly stored?: readonly Snapshot[] | undefined;
  /** Its plugins may know the new job's custom serializers. */
  readonly registry?: SnapshotRegistry | undefined;
  readonly oldMajor?: 1 | 2 | undefined;
  readonly oldClasses?: ClassLibrary | undefined;
}

/** The classes of a job, and the settings that it is taken to share with the job before it. */
export class JobClasses {
  private readonly loadable = new Map<string, boolean>();
  readonly flink: FlinkVersion;
  readonly complete: boolean;
  readonly changesMajor: boolean;
  /** By their new names, each with its stored snapshot. */
  readonly registeredSubclasses: readonly PojoSubclass[];
  private readonly plan: Plan;
  private readonly stored: readonly Snapshot[];

  constructor(private readonly input: JobClassesInput) {
    this.flink = input.flink;
    this.complete = !input.untouched;
    this.changesMajor = (input.oldMajor ?? input.flink.major) !== input.flink.major;
    this.plan = input.plan ?? EMPTY_PLAN;
    this.stored = input.stored ?? [];
    const registered = this.stored.flatMap((snapshot) => (snapshot instanceof PojoSnapshot ? snapshot.registered : []));
    const byName = new Map(registered.map(({ name, snapshot }) => [this.rename(name), snapshot]));
    this.registeredSubclasses = [...byName].map(([name, snapshot]) => ({ name, snapshot }));
  }

  readonly find = (name: string): JavaClass | undefined =>
    platformClass(name) ?? this.input.given.get(name) ?? this.input.untouched?.get(name);

  readonly rename = (name: string): string => renamedClass(this.plan, name);

  readonly storedField = (pojo: PojoSnapshot, field: string): Snapshot | undefined => {
    const classes = [pojo.userClass, ...pojo.fields.flatMap(({ declaringClass }) => declaringClass ?? [])];
    const source = fieldRule(this.plan, classes, field)?.from ?? field;
    return pojo.fields.find(({ name }) => name === source)?.snapshot;
  };

  newCustomSnapshot(stored: Snapshot): Snapshot {
    return this.input.registry ? newCustomSnapshot(stored, this.input.registry) : stored;
  }

  renamed(snapshot: Snapshot): Snapshot {
    return renameSnapshot(snapshot, this.rename);
  }

  /** Whether the job can load a class. Where only some classes were edited, one is lost only by being renamed. */
  has(name: string): boolean {
    if (!this.loadable.has(name)) this.loadable.set(name, this.canLoad(name));
    return this.loadable.get(name)!;
  }

  private canLoad(name: string): boolean {
    if (flinkLacks(name, this.flink)) return this.input.given.get(name) !== undefined;
    if (isProvided(name) || this.input.given.get(name) || this.input.schemas?.has(avroName(name))) return true;
    return !this.complete && this.rename(name) === name;
  }

  /** Whether the class or one of its superclasses was given or edited. A bundled copy of Flink's own does not count. */
  isGiven(name: string): boolean {
    if (isFlinksOwn(name)) return false;
    return hierarchyOf(name, this.find).models.some((model) => this.input.given.get(model.name) === model);
  }

  /** Whether a superclass of the class is not at hand. */
  isBrokenOff(name: string): boolean {
    return hierarchyOf(name, this.find).missing !== undefined;
  }

  /** Whether a class that was given or edited is known not to extend `base`. */
  isUnrelated(name: string, base: string): boolean {
    return this.isGiven(name) && !this.isBrokenOff(name) && !extendsClass(name, base, this.find);
  }

  wasStored(name: string): boolean {
    return this.stored.some(({ userClass }) => userClass === name);
  }

  /** Any stored snapshot of the class that has this name now, or else what an .avsc file makes of it. */
  storedOf(className: string): Snapshot | undefined {
    const schema = this.input.schemas?.get(avroName(className));
    if (schema?.kind === 'record' && this.allStored(className).length === 0) return new AvroSnapshot(className, schema);
    return this.storedPojo(className) ?? this.allStored(className).find(({ children }) => children.length === 0);
  }

  storedPojo(className: string): PojoSnapshot | undefined {
    return this.allStored(className).find((snapshot) => snapshot instanceof PojoSnapshot);
  }

  /** The stored snapshot that best shows the job's Kryo settings for this class. */
  kryoLike(className: string, stored: Snapshot | undefined): KryoSnapshot | undefined {
    const own = stored?.userClass !== undefined && this.rename(stored.userClass) === className ? [stored] : [];
    const candidates = [...own, ...this.allStored(className), stored, ...this.stored];
    return candidates.find((snapshot) => snapshot instanceof KryoSnapshot)?.withClassNames(this.rename);
  }

  /** Whether the old classes show that the job chose Kryo for a class that needed none. */
  wasForcedToKryo(stored: Snapshot): boolean {
    const { oldClasses } = this.input;
    if (!(stored instanceof KryoSnapshot) || !oldClasses) return false;
    const find = (name: string): JavaClass | undefined => platformClass(name) ?? oldClasses.get(name);
    if (find(stored.userClass)?.kind !== 'class' || find(stored.userClass)?.superclass?.name.includes('.Tuple'))
      return false;
    return new Extractor(find, { major: 1, minor: 20 }).extract(named(stored.userClass)).kind === 'pojo';
  }

  /** A state declared as `Node[].class` meets that class again in a field of Node, and leaves the field to Kryo. That is the usual way, unless the snapshot shows otherwise. */
  wasDeclaredAsArrayClass(stored: CompositeSnapshot<string>): boolean {
    return ![...walkSnapshots(stored)]
      .slice(1)
      .some((inner) => inner.className === stored.className && inner.userClass === stored.outer);
  }

  /** What the job has that bears on Avro. */
  get avro(): { plan: Plan; classes: ClassLibrary; schemas: ReadonlyMap<string, AvroNamed>; complete: boolean } {
    const { given, schemas = new Map() } = this.input;
    return { plan: this.plan, classes: given, schemas, complete: this.complete };
  }

  private allStored(className: string): Snapshot[] {
    return this.stored.filter(({ userClass }) => userClass !== undefined && this.rename(userClass) === className);
  }
}
