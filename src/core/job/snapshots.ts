import { avroSnapshotOfClass, newAvroSnapshot } from '../families/avro/new-snapshot.ts';
import { AvroSnapshot } from '../families/avro/snapshot.ts';
import { OBJECT_ARRAY } from '../families/basic/arrays.ts';
import { LIST, MAP, SET } from '../families/basic/collections.ts';
import { EITHER } from '../families/basic/either.ts';
import { NULLABLE } from '../families/basic/nullable.ts';
import { TUPLE } from '../families/basic/tuple.ts';
import { EnumSnapshot } from '../families/enum/snapshot.ts';
import type { JobClasses } from '../families/evolution/job-classes.ts';
import {
  elementsOf,
  isDeclaredOnly,
  isPlainTuple,
  partName,
  partsOf,
  typeOfSnapshot,
} from '../families/evolution/stored-types.ts';
import type { NoNewSchema, Remark } from '../families/evolution/target-types.ts';
import { declaredType } from '../families/evolution/type-arguments.ts';
import { extendsClass, hierarchyOf } from '../families/extraction/class-hierarchy.ts';
import { EndlessType, Extractor, InvalidType } from '../families/extraction/extractor.ts';
import type { Flaw } from '../families/extraction/pojo-rules.ts';
import type { CompositeKind, TypeInfo } from '../families/extraction/type-info.ts';
import { elementClass, erasure, named, reflect, sameType, type Type } from '../families/extraction/types.ts';
import { KryoSnapshot, newKryoSnapshot } from '../families/kryo/snapshot.ts';
import { type PojoField, PojoSnapshot, type PojoSubclass } from '../families/pojo/snapshot.ts';
import { sameSnapshot } from '../families/shared/envelope.ts';
import { UnknownSnapshot } from '../families/shared/unknown.ts';
import { OBJECT } from '../java/primitives.ts';
import { shortName } from '../java/type-text.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';

/** The snapshot of a type that extraction left to Kryo, which still knows why. */
export class KryoFallback extends KryoSnapshot {
  constructor(
    { userClass, settings }: KryoSnapshot,
    readonly flaw: Flaw,
  ) {
    super(userClass, settings);
  }
}

/** A place within a type. */
interface Spot {
  readonly path: readonly string[];
  /** The types that hold it, by which Flink detects recursion. */
  readonly enclosing: readonly Type[];
  /** The subclasses that hold it. */
  readonly subclasses: readonly string[];
}

const ROOT: Spot = { path: [], enclosing: [], subclasses: [] };

function within({ path, enclosing, subclasses }: Spot, field?: string, ...holders: Type[]): Spot {
  return {
    path: field === undefined ? path : [...path, field],
    enclosing: [...enclosing, ...holders],
    subclasses,
  };
}

const nullable = (snapshot: Snapshot): Snapshot => (NULLABLE.is(snapshot) ? snapshot : NULLABLE.create([snapshot], 0));

const COMPOSE: Readonly<
  Record<CompositeKind, (parts: Snapshot[], info: TypeInfo & { parts: readonly TypeInfo[] }) => Snapshot>
> = {
  array: (parts, info) => OBJECT_ARRAY.create(parts, info.parts[0]!.typeClass),
  tuple: (parts, { typeClass }) => TUPLE.create(parts, typeClass),
  either: (parts) => EITHER.create(parts),
  list: (parts) => nullable(LIST.create(parts.map(nullable))),
  set: (parts) => nullable(SET.create(parts)),
  map: ([key, value]) => nullable(MAP.create([nullable(key!), value!])),
};

/** Makes the new job's snapshots, and notes where it could not. */
export class SnapshotMaker {
  readonly missing: NoNewSchema[] = [];
  readonly assumed: Remark[] = [];
  private readonly extractor: Extractor;

  constructor(
    private readonly job: JobClasses,
    find = job.find,
  ) {
    this.extractor = new Extractor(find, job.flink);
  }

  /** For a type that the new job names. `stored` gives what no class shows, such as registrations. */
  ofType(type: Type, stored?: Snapshot, spot = ROOT): Snapshot {
    try {
      return this.create(this.extractor.extract(type, spot.enclosing), stored, spot);
    } catch (error) {
      if (!(error instanceof InvalidType || error instanceof EndlessType)) throw error;
      const message = error instanceof EndlessType ? error.message : `Flink cannot extract the type: ${error.message}.`;
      return this.lack({ cause: 'invalid', className: erasure(type), message }, stored, spot);
    }
  }

  /** For the place where the old job stored this snapshot. */
  newSnapshot(stored: Snapshot, spot = ROOT): Snapshot {
    const { job } = this;
    if (stored instanceof AvroSnapshot) {
      const next = newAvroSnapshot(stored, job.avro);
      return 'cause' in next ? this.lack(next, stored, spot) : next;
    }
    const custom = job.newCustomSnapshot(stored);
    if (custom !== stored) return this.keep(custom, spot);
    const name = stored.userClass === undefined ? undefined : elementClass(job.rename(stored.userClass));
    if (name !== undefined && !job.has(name))
      return this.lack(
        { cause: 'gone', className: name, message: `${name} is not among the new classes.` },
        stored,
        spot,
      );
    const extractable = !isDeclaredOnly(stored) && !OBJECT_ARRAY.is(stored) && !(name && isPlainTuple(name));
    if (name === undefined || !extractable || !job.isGiven(name) || job.wasForcedToKryo(stored))
      return this.keep(stored, spot);
    return this.ofType(declaredType(stored, job), stored, spot);
  }

  /** The stored serializer itself, around the successors of its parts. */
  private keep(stored: Snapshot, spot: Spot): Snapshot {
    const { job } = this;
    if (stored instanceof KryoSnapshot) {
      const renamed = stored.withClassNames(job.rename);
      return job.changesMajor ? newKryoSnapshot(renamed.userClass, job.flink.major, renamed) : renamed;
    }
    if (stored instanceof PojoSnapshot) {
      const className = job.rename(stored.userClass);
      const holders = [named(className), ...hierarchyOf(className, job.find).types];
      const fields = stored.fields.map(({ name, declaringClass, snapshot }) => ({
        name,
        declaringClass: declaringClass && job.rename(declaringClass),
        snapshot: this.newSnapshot(snapshot, within(spot, name, ...holders)),
      }));
      return this.pojo(className, fields, stored, spot);
    }
    if (job.changesMajor && job.flink.major === 1 && NULLABLE.is(stored) && !isDeclaredOnly(stored)) {
      const message = `Flink 1 leaves a ${stored.describe().type} to Kryo, unless the job gives its type information. Give the new job's classes.`;
      this.assumed.push({ message, path: spot.path.join('.') });
    }
    const holders = OBJECT_ARRAY.is(stored) && job.wasDeclaredAsArrayClass(stored) ? [declaredType(stored, job)] : [];
    const parts = partsOf(stored).map((part, index) =>
      this.newSnapshot(part, within(spot, partName(stored, index), ...holders)),
    );
    if (!stored.withChildren && partsOf(stored).some((part, index) => !sameSnapshot(part, parts[index]!))) {
      const message = `A type within ${stored.describe().type} changes, and how that serializer takes it is not known.`;
      return this.lack({ cause: 'unknown', className: stored.className, message }, stored, spot);
    }
    const kept = stored.withChildren?.(parts) ?? stored;
    const renamed = stored.userClass && job.rename(stored.userClass);
    return renamed && renamed !== stored.userClass ? (kept.withUserClass?.(renamed) ?? kept) : kept;
  }

  private lack(lack: Omit<NoNewSchema, 'path'>, stored: Snapshot | undefined, spot: Spot): Snapshot {
    this.missing.push({ ...lack, path: spot.path.join('.') });
    return stored ?? new UnknownSnapshot(lack.className, 0, new Uint8Array(0), [], lack.message);
  }

  private assume(message: string, stored: Snapshot, spot: Spot): Snapshot {
    this.assumed.push({ message, path: spot.path.join('.') });
    return this.keep(stored, spot);
  }

  private create(info: TypeInfo, stored: Snapshot | undefined, spot: Spot): Snapshot {
    const { job } = this;
    const className = info.typeClass;

    const declared = stored && this.keepDeclared(info, stored, spot);
    if (declared) return declared;
    switch (info.kind) {
      case 'basic':
        return info.snapshot;
      case 'stored':
        return this.newSnapshot(info.snapshot, spot);
      case 'enum':
        return new EnumSnapshot(className, info.constants);
      case 'kryo':
        return new KryoFallback(newKryoSnapshot(className, job.flink.major, job.kryoLike(className, stored)), info);
      case 'avro':
        return (
          avroSnapshotOfClass(info.model) ??
          this.lack({ cause: 'unknown', className, message: `The schema of ${className} is no record.` }, stored, spot)
        );
      case 'custom':
        return stored
          ? this.assume(
              `${info.reason}, so the new serializer is not known. It is taken to be the stored one.`,
              stored,
              spot,
            )
          : this.lack(
              { cause: 'unknown', className, message: `${info.reason}, so its serializer is not known.` },
              stored,
              spot,
            );
      case 'missing':
        return this.withoutClass(info, stored, spot);
      case 'pojo': {
        const old = stored instanceof PojoSnapshot ? stored : job.storedPojo(className);
        const fields = info.fields.map(({ name, declaringClass, info: field }) => ({
          name,
          declaringClass,
          snapshot: this.create(field, old && job.storedField(old, name), within(spot, name)),
        }));
        return this.pojo(className, fields, old && job.rename(old.userClass) === className ? old : undefined, spot);
      }
      default:
        return COMPOSE[info.kind](this.parts(info, stored, spot), info);
    }
  }

  private parts(info: TypeInfo & { parts: readonly TypeInfo[] }, stored: Snapshot | undefined, spot: Spot): Snapshot[] {
    const old = !stored || stored instanceof PojoSnapshot ? [] : elementsOf(stored);
    const label = (index: number): string | undefined =>
      info.kind === 'tuple' ? `f${index}` : info.kind === 'either' ? ['left', 'right'][index] : undefined;
    return info.parts.map((part, index) => this.create(part, old[index], within(spot, label(index))));
  }

  /** Keeps a serializer that extraction never gives, while the type that it serves is still declared. */
  private keepDeclared(info: TypeInfo, stored: Snapshot, spot: Spot): Snapshot | undefined {
    const { job } = this;
    if (!isDeclaredOnly(stored) || info.kind === 'stored') return undefined;
    const was = reflect(typeOfSnapshot(job.renamed(stored)));
    if (stored instanceof AvroSnapshot && stored.userClass !== undefined)
      return job.rename(stored.userClass) === info.typeClass ? this.newSnapshot(stored, spot) : undefined;
    if (info.kind !== 'basic' && job.newCustomSnapshot(stored) !== stored) return this.newSnapshot(stored, spot);
    if (info.kind === 'custom' || info.kind === 'avro') return undefined;
    if (!job.complete) return sameType(was, info.type) ? this.newSnapshot(stored, spot) : undefined;
    const mayServe = erasure(was) === erasure(info.type) || (erasure(was) === OBJECT && info.kind !== 'basic');
    if (!mayServe) return undefined;
    return this.assume(
      `It is stored as ${stored.describe().type} by a serializer that the new class does not ask for. This restores only ` +
        'if the job still gives that type information itself; if a @TypeInfo annotation was removed, it does not.',
      stored,
      spot,
    );
  }

  private withoutClass(info: TypeInfo & { kind: 'missing' }, stored: Snapshot | undefined, spot: Spot): Snapshot {
    const { job } = this;
    const { className, typeClass } = info;
    if (className === typeClass && job.has(className)) {
      const known = stored?.userClass && job.rename(stored.userClass) === className ? stored : job.storedOf(className);
      if (known) return known instanceof AvroSnapshot ? this.newSnapshot(known, spot) : this.keep(known, spot);
    }
    const what = className === typeClass ? className : `${className}, a superclass of ${shortName(typeClass)},`;
    const message = `${what} is not among the classes, so the serializer of ${shortName(typeClass)} is not known.`;
    return this.lack({ cause: 'unknown', className, message }, stored, spot);
  }

  private pojo(className: string, fields: PojoField[], stored: PojoSnapshot | undefined, spot: Spot): PojoSnapshot {
    const { job } = this;
    // Flink extracts each subclass afresh, from its class alone.
    const subclass = (name: string, old: Snapshot | undefined): PojoSubclass[] => {
      if (!job.has(name) || job.isUnrelated(name, className)) return [];
      const inner = { ...within(spot, `(${shortName(name)})`), enclosing: [], subclasses: [...spot.subclasses, name] };
      if (spot.subclasses.includes(name) && job.registeredSubclasses.some((known) => known.name === name))
        throw new EndlessType(
          `The registered subclass ${shortName(name)} holds a ${shortName(className)}, on which Flink overflows its stack.`,
        );
      if (spot.subclasses.filter((outer) => outer === name).length > 1) return [];
      return [
        { name, snapshot: old && !job.isGiven(name) ? this.keep(old, inner) : this.ofType(named(name), old, inner) },
      ];
    };
    // A plan may rewrite a subclass into one that is listed too, or into the class itself.
    const taken = new Set([
      className,
      ...(stored?.subclasses ?? []).map(({ name }) => name).filter((name) => job.rename(name) === name),
    ]);
    const newSnapshots = (list: readonly PojoSubclass[] = []): PojoSubclass[] =>
      list.flatMap(({ name, snapshot }) => {
        const newName = job.rename(name);
        if (newName !== name && taken.has(newName)) return [];
        taken.add(newName);
        return subclass(newName, snapshot);
      });
    const registered = newSnapshots(stored?.registered);
    // Registrations belong to the job, so they also reach a class that held none of them before.
    const joined = job.registeredSubclasses
      .filter(({ name }) => name !== className && registered.every((known) => known.name !== name))
      .filter(({ name }) => (!stored || job.isGiven(name)) && extendsClass(name, className, job.find))
      .flatMap(({ name, snapshot }) => subclass(name, snapshot));
    return new PojoSnapshot(className, fields, [...registered, ...joined], newSnapshots(stored?.unregistered));
  }
}
