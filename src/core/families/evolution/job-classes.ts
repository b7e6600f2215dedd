import type { ClassLibrary, JavaClass } from '../../java/model.ts';
import type { SourceText } from '../../java/source/read.ts';
import type { FlinkVersion } from '../../model/flink-version.ts';
import {
  classesNamed,
  type SnapshotFamily,
  type TypeSerializerSnapshot as Snapshot,
  walkSnapshots,
} from '../../model/snapshot.ts';
import { fieldRule, renamedClass } from '../../plan/rules.ts';
import { EMPTY_PLAN, type Plan } from '../../plan/schema.ts';
import { extendsClass, hierarchyOf } from '../extraction/class-hierarchy.ts';
import { flinkLacks } from '../extraction/flink-classes.ts';
import { isFlinksOwn, isProvided, platformClass } from '../extraction/platform.ts';
import type { CompositeSnapshot } from '../shared/composite.ts';
import type { Evolution } from './family.ts';
import type { SnapshotRules } from './snapshot-maker.ts';
import { schemaLanguages, type Schemas } from './source-files.ts';

/** A snapshot in which every class has the name that `rename` gives it. */
export function renameSnapshot(snapshot: Snapshot, rename: (name: string) => string): Snapshot {
  const children = snapshot.children.map((child) => renameSnapshot(child.snapshot, rename));
  const renamed = snapshot.withChildren?.(children) ?? snapshot;
  if (renamed.withClassNames) return renamed.withClassNames(rename);
  return (snapshot.userClass && renamed.withUserClass?.(rename(snapshot.userClass))) || renamed;
}

export interface JobClassesInput {
  readonly flink: FlinkVersion;
  /** The classes that were given or edited. */
  readonly given: ClassLibrary;
  /** Stands for the classes that were not touched. Without it, `given` is all that the job has. */
  readonly untouched?: ClassLibrary | undefined;
  readonly evolutions: readonly Evolution[];
  readonly schemaFiles?: readonly SourceText[] | undefined;
  readonly plan?: Plan | undefined;
  /** Every distinct snapshot that the old job stored, nested ones too. */
  readonly stored?: readonly Snapshot[] | undefined;
  /** They may know the new job's custom serializers. */
  readonly plugins?: readonly SnapshotFamily[] | undefined;
  readonly oldMajor?: 1 | 2 | undefined;
  readonly oldClasses?: ClassLibrary | undefined;
}

/** The classes of a job, and the settings that it is taken to share with the job before it. */
export class JobClasses {
  private readonly loadable = new Map<string, boolean>();
  readonly flink: FlinkVersion;
  readonly complete: boolean;
  readonly changesMajor: boolean;
  readonly plan: Plan;
  readonly stored: readonly Snapshot[];
  /** What each family knows of making snapshots, in the order in which they are asked. */
  readonly rules: readonly SnapshotRules[];
  /** One for each language of schemas, also if the job has no file in it. */
  readonly schemas: readonly Schemas[];

  constructor(readonly input: JobClassesInput) {
    this.flink = input.flink;
    this.complete = !input.untouched;
    this.changesMajor = (input.oldMajor ?? input.flink.major) !== input.flink.major;
    this.plan = input.plan ?? EMPTY_PLAN;
    this.stored = input.stored ?? [];
    this.rules = input.evolutions.flatMap(({ newSnapshot }) => newSnapshot ?? []);
    this.schemas = schemaLanguages(input.evolutions).map((language) =>
      language.parse(input.schemaFiles?.filter(language.isFile) ?? []),
    );
  }

  readonly find = (name: string): JavaClass | undefined =>
    platformClass(name) ?? this.input.given.get(name) ?? this.input.untouched?.get(name);

  readonly rename = (name: string): string => renamedClass(this.plan, name);

  /** The stored field that a field of the new class continues. */
  storedField(stored: Snapshot, field: string): Snapshot | undefined {
    const source = (stored.declaringClasses && fieldRule(this.plan, classesNamed(stored), field)?.from) ?? field;
    return stored.children.find(({ label }) => label === source)?.snapshot;
  }

  /** The serializer that the job has in the place of a stored one, around the stored children; or else the stored one. */
  replacementOf(stored: Snapshot): Snapshot {
    return firstAnswer(this.rules, (rules) => rules.replace?.(stored, this)) ?? stored;
  }

  /** Whether one of the job's schema files defines the class. */
  hasSchema(name: string): boolean {
    return this.schemas.some((schemas) => schemas.has(name));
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
    if (isProvided(name) || this.input.given.get(name) || this.hasSchema(name)) return true;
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

  /** Any stored snapshot of the class that has this name now, or else what a schema file makes of it. */
  storedOf(className: string): Snapshot | undefined {
    const all = this.allStored(className);
    if (all.length === 0) return firstAnswer(this.schemas, (schemas) => schemas.snapshotOf(className));
    return this.storedWithFields(className) ?? all.find(({ children }) => children.length === 0);
  }

  /** A stored snapshot that lists the fields of the class that has this name now. */
  storedWithFields(className: string): Snapshot | undefined {
    return this.allStored(className).find(({ declaringClasses }) => declaringClasses);
  }

  /** A state declared as `Node[].class` meets that class again in a field of Node, and leaves the field to Kryo. That is the usual way, unless the snapshot shows otherwise. */
  wasDeclaredAsArrayClass(stored: CompositeSnapshot<string>): boolean {
    return ![...walkSnapshots(stored)]
      .slice(1)
      .some((inner) => inner.className === stored.className && inner.userClass === stored.outer);
  }

  allStored(className: string): Snapshot[] {
    return this.stored.filter(({ userClass }) => userClass !== undefined && this.rename(userClass) === className);
  }
}

/** Asks each in turn, until one answers. */
export function firstAnswer<Asked, Answer>(
  all: readonly Asked[],
  ask: (one: Asked) => Answer | undefined,
): Answer | undefined {
  for (const one of all) {
    const answer = ask(one);
    if (answer !== undefined) return answer;
  }
  return undefined;
}
