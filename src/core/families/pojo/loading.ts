import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import { shortName } from '../../java/type-text.ts';
import { under } from '../evolution/issue.ts';
import type { Loader, LoadFault } from '../evolution/loading.ts';
import type { TargetTypes } from '../evolution/target-types.ts';
import { findField, type OwnedField } from '../extraction/class-hierarchy.ts';
import { PojoSnapshot, type PojoSubclass } from './snapshot.ts';

// How Flink reads a POJO's snapshot with the new job's classes.

export const subclassStep = (name: string): string => `(${shortName(name)})`;

/** The field that a stored one is bound to. Flink looks in the class that declared it, and upwards. */
export function boundField(
  { loader }: TargetTypes,
  declaringClass: string | undefined,
  name: string,
): OwnedField | undefined {
  return declaringClass !== undefined && loader.has(declaringClass)
    ? findField(declaringClass, name, loader.find)
    : undefined;
}

/** A class that is not at hand, such as one of Flink's, is taken to have the fields that it had. */
export function binds(job: TargetTypes, pojo: PojoSnapshot, declaringClass: string | undefined, name: string): boolean {
  if (declaringClass === undefined) return false;
  const isAtHand = job.loader.find(pojo.userClass) && !job.loader.isBrokenOff(pojo.userClass);
  return isAtHand ? boundField(job, declaringClass, name) !== undefined : true;
}

/** The snapshot catches what its parts throw, and Flink throws another exception later. */
export function* pojoFaults(loader: Loader, pojo: PojoSnapshot, path: string): Generator<LoadFault> {
  const caught = (fault: LoadFault, exception: string): LoadFault =>
    fault.isDeferred ? fault : { ...fault, exception, isDeferred: true };
  for (const { name, snapshot } of pojo.fields) {
    const exception = 'IllegalStateException: field serializer snapshots should be present.';
    for (const fault of loader.faults(snapshot, under(path, name)))
      yield { holder: pojo.userClass, ...caught(fault, exception) };
  }
  for (const { name, snapshot } of pojo.subclasses) {
    for (const fault of loader.faults(snapshot, under(path, subclassStep(name))))
      yield caught(fault, `IllegalStateException: Missing key '${name}'`);
  }
}

/** The stored snapshot with each field as Flink has bound it. One that did not load counts as removed. */
export function pojoAsRead(loader: Loader, old: PojoSnapshot, next: Snapshot | undefined): PojoSnapshot {
  const pojo = next instanceof PojoSnapshot ? next : undefined;
  const fields = old.fields.map(({ name, declaringClass, snapshot }) => {
    const matching = pojo?.fields.find((field) => field.name === name);
    const isBound = !loader.isUnreadable(snapshot) && binds(loader.job, old, declaringClass, name);
    return {
      name,
      declaringClass: isBound ? (matching?.declaringClass ?? declaringClass) : undefined,
      snapshot: loader.asRead(snapshot, matching?.snapshot),
    };
  });
  const registered = old.registered.map(({ name, snapshot }): PojoSubclass => {
    const matching = pojo?.registered.find((subclass) => subclass.name === name)?.snapshot;
    return { name, snapshot: loader.asRead(snapshot, matching) };
  });
  // With a subclass that did not load, Flink finds the POJO incompatible, as it does for another class.
  const isWhole = !old.subclasses.some(({ snapshot }) => loader.isUnreadable(snapshot));
  return new PojoSnapshot(isWhole ? old.userClass : '', fields, registered, old.unregistered);
}
