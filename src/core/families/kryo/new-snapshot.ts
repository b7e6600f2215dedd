import type { JavaClass } from '../../java/model.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { JobClasses } from '../evolution/job-classes.ts';
import type { SnapshotRules } from '../evolution/snapshot-maker.ts';
import { Extractor } from '../extraction/extractor.ts';
import { platformClass } from '../extraction/platform.ts';
import { named } from '../extraction/types.ts';
import { KryoFallback, KryoSnapshot, newKryoSnapshot } from './snapshot.ts';

/** The stored snapshot that best shows the job's Kryo settings for this class. */
function kryoLike(job: JobClasses, className: string, stored: Snapshot | undefined): KryoSnapshot | undefined {
  const own = stored?.userClass !== undefined && job.rename(stored.userClass) === className ? [stored] : [];
  const candidates = [...own, ...job.allStored(className), stored, ...job.stored];
  return candidates.find((snapshot) => snapshot instanceof KryoSnapshot)?.withClassNames(job.rename);
}

export const KRYO_SNAPSHOTS: SnapshotRules = {
  create(info, stored, { job }) {
    if (info.kind !== 'kryo') return undefined;
    const like = kryoLike(job, info.typeClass, stored);
    return new KryoFallback(newKryoSnapshot(info.typeClass, job.flink.major, like), info);
  },
  keep(stored, { job }) {
    if (!(stored instanceof KryoSnapshot)) return undefined;
    const renamed = stored.withClassNames(job.rename);
    return job.changesMajor ? newKryoSnapshot(renamed.userClass, job.flink.major, renamed) : renamed;
  },
  // Only the old classes can show that a class needed no Kryo.
  wasForced(stored, { input: { oldClasses } }) {
    if (!(stored instanceof KryoSnapshot) || !oldClasses) return false;
    const find = (name: string): JavaClass | undefined => platformClass(name) ?? oldClasses.get(name);
    if (find(stored.userClass)?.kind !== 'class' || find(stored.userClass)?.superclass?.name.includes('.Tuple'))
      return false;
    return new Extractor(find, { major: 1, minor: 20 }).extract(named(stored.userClass)).kind === 'pojo';
  },
};
