import type { Evolution } from '../families/evolution/family.ts';
import { JobClasses } from '../families/evolution/job-classes.ts';
import { SnapshotMaker } from '../families/evolution/snapshot-maker.ts';
import { named } from '../families/extraction/types.ts';
import type { ClassLibrary } from '../java/model.ts';
import type { DecodeContext, TypeSerializerSnapshot } from '../model/snapshot.ts';

/** Gives the snapshot that Flink derives from a class alone, or nothing if any part of it would be a guess. */
export function snapshotsOfClasses(job: JobClasses): (name: string) => TypeSerializerSnapshot | undefined {
  const made = new Map<string, TypeSerializerSnapshot | undefined>();
  return (name) => {
    if (!made.has(name)) {
      const maker = new SnapshotMaker(job);
      const snapshot = maker.ofType(named(name), job.storedWithFields(name));
      made.set(name, maker.missing.length === 0 ? snapshot : undefined);
    }
    return made.get(name);
  };
}

/** What the classes that wrote a savepoint add to its snapshots. */
export function decodeContextOf(
  oldClasses: ClassLibrary,
  flinkMajor: 1 | 2,
  evolutions: readonly Evolution[],
): DecodeContext {
  const flink = { major: flinkMajor, minor: flinkMajor === 1 ? 20 : 3 };
  return {
    classes: oldClasses,
    flinkMajor,
    snapshotOfClass: snapshotsOfClasses(new JobClasses({ flink, given: oldClasses, evolutions })),
  };
}
