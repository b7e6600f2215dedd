import { shortName } from '../../java/type-text.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { JobClasses } from '../evolution/job-classes.ts';
import { type SnapshotMaker, type SnapshotRules, type Spot, within } from '../evolution/snapshot-maker.ts';
import { extendsClass, hierarchyOf } from '../extraction/class-hierarchy.ts';
import { EndlessType } from '../extraction/extractor.ts';
import { named } from '../extraction/types.ts';
import { type PojoField, PojoSnapshot, type PojoSubclass } from './snapshot.ts';
import { storedPojoClasses } from './stored-classes.ts';

const registeredByJob = new WeakMap<JobClasses, readonly PojoSubclass[]>();

/** The subclasses that the old job registered, by their new names, each with its stored snapshot. */
function registeredSubclasses(job: JobClasses): readonly PojoSubclass[] {
  if (!registeredByJob.has(job)) {
    const registered = job.stored.flatMap((snapshot) => (snapshot instanceof PojoSnapshot ? snapshot.registered : []));
    const byName = new Map(registered.map(({ name, snapshot }) => [job.rename(name), snapshot]));
    registeredByJob.set(
      job,
      [...byName].map(([name, snapshot]) => ({ name, snapshot })),
    );
  }
  return registeredByJob.get(job)!;
}

function withSubclasses(
  maker: SnapshotMaker,
  className: string,
  fields: PojoField[],
  stored: PojoSnapshot | undefined,
  spot: Spot,
): PojoSnapshot {
  const { job } = maker;
  const registrations = registeredSubclasses(job);
  // Flink extracts each subclass afresh, from its class alone.
  const subclass = (name: string, old: Snapshot | undefined): PojoSubclass[] => {
    if (!job.has(name) || job.isUnrelated(name, className)) return [];
    const inner = { ...within(spot, `(${shortName(name)})`), enclosing: [], subclasses: [...spot.subclasses, name] };
    if (spot.subclasses.includes(name) && registrations.some((known) => known.name === name))
      throw new EndlessType(
        `The registered subclass ${shortName(name)} holds a ${shortName(className)}, on which Flink overflows its stack.`,
      );
    if (spot.subclasses.filter((outer) => outer === name).length > 1) return [];
    return [
      { name, snapshot: old && !job.isGiven(name) ? maker.keep(old, inner) : maker.ofType(named(name), old, inner) },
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
  const joined = registrations
    .filter(({ name }) => name !== className && registered.every((known) => known.name !== name))
    .filter(({ name }) => (!stored || job.isGiven(name)) && extendsClass(name, className, job.find))
    .flatMap(({ name, snapshot }) => subclass(name, snapshot));
  return new PojoSnapshot(className, fields, [...registered, ...joined], newSnapshots(stored?.unregistered));
}

export const POJO_SNAPSHOTS: SnapshotRules = {
  create(info, stored, maker, spot) {
    if (info.kind !== 'pojo') return undefined;
    const { job } = maker;
    const className = info.typeClass;
    const old = [stored, ...job.allStored(className)].find((snapshot) => snapshot instanceof PojoSnapshot);
    const fields = info.fields.map(({ name, declaringClass, info: field }) => ({
      name,
      declaringClass,
      snapshot: maker.create(field, old && job.storedField(old, name), within(spot, name)),
    }));
    return withSubclasses(
      maker,
      className,
      fields,
      old && job.rename(old.userClass) === className ? old : undefined,
      spot,
    );
  },
  keep(stored, maker, spot) {
    if (!(stored instanceof PojoSnapshot)) return undefined;
    const { job } = maker;
    const className = job.rename(stored.userClass);
    const holders = [named(className), ...hierarchyOf(className, job.find).types];
    const fields = stored.fields.map(({ name, declaringClass, snapshot }) => ({
      name,
      declaringClass: declaringClass && job.rename(declaringClass),
      snapshot: maker.newSnapshot(snapshot, within(spot, name, ...holders)),
    }));
    return withSubclasses(maker, className, fields, stored, spot);
  },
  classesOf: storedPojoClasses,
};
