import { shortName } from '../java/type-text.ts';
import { EnumSnapshot } from '../families/enum/snapshot.ts';
import { KryoSnapshot } from '../families/kryo/snapshot.ts';
import { PojoSnapshot, type PojoSubclass } from '../families/pojo/snapshot.ts';
import type { TypeSerializerSnapshot as Snapshot, Verdict } from '../model/snapshot.ts';
import type { JobClasses } from '../families/evolution/job-classes.ts';
import { findField, type OwnedField } from '../families/extraction/class-hierarchy.ts';
import { partsOf, partName } from '../families/evolution/stored-types.ts';
import { elementClass } from '../families/extraction/types.ts';
import { classesOfSqlTypes } from '../families/sql/flink-classes.ts';
import { under } from '../families/evolution/issue.ts';

// Flink reads a stored snapshot with the new job's classes, before it compares anything.

/** Why a snapshot cannot be read or restored. */
export interface LoadFault {
  readonly path: string;
  readonly snapshot: Snapshot;
  readonly className: string;
  /** For an enum that is still there. Otherwise the class is gone. */
  readonly lostConstants?: readonly string[] | undefined;
  readonly exception: string;
  /** The POJO in whose field it is. */
  readonly holder?: string | undefined;
}

export const subclassStep = (name: string): string => `(${shortName(name)})`;

export class Loader {
  constructor(private readonly classes: JobClasses) {}

  /** The field that a stored one is bound to. Flink looks in the class that declared it, and upwards. */
  boundField(declaringClass: string | undefined, name: string): OwnedField | undefined {
    return declaringClass !== undefined && this.classes.has(declaringClass)
      ? findField(declaringClass, name, this.classes.find)
      : undefined;
  }

  /** `swallowed` is what Flink throws later, where a POJO's snapshot catches the first exception. */
  *faults(snapshot: Snapshot, path = '', swallowed?: string): Generator<LoadFault> {
    for (const fault of this.ownFaults(snapshot))
      yield { ...fault, snapshot, path, exception: swallowed ?? fault.exception };
    if (snapshot instanceof KryoSnapshot) {
      for (const { name, value } of snapshot.settings.registrations) {
        const className = [name, value?.serializerClass]
          .map((one) => one && elementClass(one))
          .find((one) => one && !this.classes.has(one));
        if (className && name !== snapshot.userClass)
          yield { path, snapshot, className, exception: `IllegalStateException: Missing key '${name}'` };
      }
    } else if (snapshot instanceof PojoSnapshot) {
      for (const field of snapshot.fields) {
        const exception = 'IllegalStateException: field serializer snapshots should be present.';
        for (const fault of this.faults(field.snapshot, under(path, field.name), exception))
          yield { holder: snapshot.userClass, ...fault };
      }
      for (const { name, snapshot: subclass } of snapshot.subclasses)
        yield* this.faults(subclass, under(path, subclassStep(name)), `IllegalStateException: Missing key '${name}'`);
    } else {
      for (const [index, part] of partsOf(snapshot).entries())
        yield* this.faults(part, under(path, partName(snapshot, index)), swallowed);
    }
  }

  /** Flink's verdict, or `incompatible` where it throws before it has one. */
  verdict(old: Snapshot, next: Snapshot): Verdict {
    const verdict = this.isUnreadable(old) ? 'incompatible' : next.resolveSchemaCompatibility(this.asRead(old, next));
    // To reconfigure, Flink restores the serializers of stored subclasses.
    return verdict === 'reconfigured' && !this.faults(old).next().done ? 'incompatible' : verdict;
  }

  private *ownFaults(snapshot: Snapshot): Generator<Omit<LoadFault, 'path' | 'snapshot'>> {
    const names = [snapshot.className, snapshot.userClass, ...classesOfSqlTypes(snapshot)].map(
      (name) => name && elementClass(name),
    );
    const gone = names.find((name) => name !== undefined && !this.classes.has(name));
    if (gone !== undefined) {
      yield { className: gone, exception: `ClassNotFoundException: ${gone}` };
    } else if (snapshot instanceof EnumSnapshot && this.classes.find(snapshot.userClass)) {
      const className = snapshot.userClass;
      const constants = this.classes.find(className)?.constants ?? [];
      const lostConstants = snapshot.constants.filter((constant) => !constants.includes(constant));
      const exception = `IllegalStateException: Could not create a restore serializer for enum class ${className}`;
      if (lostConstants.length > 0) yield { className, lostConstants, exception };
    }
  }

  /** Whether reading the snapshot throws. A POJO's snapshot catches what its parts throw. */
  isUnreadable(snapshot: Snapshot): boolean {
    if (!this.ownFaults(snapshot).next().done) return true;
    return !(snapshot instanceof PojoSnapshot) && partsOf(snapshot).some((part) => this.isUnreadable(part));
  }

  /** The stored snapshot with each field as Flink has bound it. One that did not load counts as removed. */
  private asRead(old: Snapshot, next: Snapshot | undefined): Snapshot {
    if (!(old instanceof PojoSnapshot)) {
      const matchingParts = next ? partsOf(next) : [];
      return old.withChildren?.(partsOf(old).map((part, index) => this.asRead(part, matchingParts[index]))) ?? old;
    }
    const pojo = next instanceof PojoSnapshot ? next : undefined;
    const fields = old.fields.map(({ name, declaringClass, snapshot }) => {
      const matching = pojo?.fields.find((field) => field.name === name);
      const isBound = !this.isUnreadable(snapshot) && this.binds(old, declaringClass, name);
      return {
        name,
        declaringClass: isBound ? (matching?.declaringClass ?? declaringClass) : undefined,
        snapshot: this.asRead(snapshot, matching?.snapshot),
      };
    });
    const registered = old.registered.map(({ name, snapshot }): PojoSubclass => {
      const matching = pojo?.registered.find((subclass) => subclass.name === name)?.snapshot;
      return { name, snapshot: this.asRead(snapshot, matching) };
    });
    // With a subclass that did not load, Flink finds the POJO incompatible, as it does for another class.
    const isWhole = !old.subclasses.some(({ snapshot }) => this.isUnreadable(snapshot));
    return new PojoSnapshot(isWhole ? old.userClass : '', fields, registered, old.unregistered);
  }

  /** A class that is not at hand, such as one of Flink's, is taken to have the fields that it had. */
  binds(pojo: PojoSnapshot, declaringClass: string | undefined, name: string): boolean {
    if (declaringClass === undefined) return false;
    const isAtHand = this.classes.find(pojo.userClass) && !this.classes.isBrokenOff(pojo.userClass);
    return isAtHand ? this.boundField(declaringClass, name) !== undefined : true;
  }
}
