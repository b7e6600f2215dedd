import type { SnapshotFamily, TypeSerializerSnapshot } from '../../model/snapshot.ts';
import type { SnapshotRules } from '../evolution/snapshot-maker.ts';

/** A family from a plugin, which may know what the new job has in the place of a stored snapshot. */
export interface CustomFamily extends SnapshotFamily {
  newSnapshotOf?(old: TypeSerializerSnapshot): TypeSerializerSnapshot | undefined;
}

export const CUSTOM_SNAPSHOTS: SnapshotRules = {
  replace(old, { input: { plugins } }) {
    const families: readonly CustomFamily[] = plugins ?? [];
    const newSnapshots = families.flatMap((family) => family.newSnapshotOf?.(old) ?? []);
    return newSnapshots.find(({ className }) => className !== old.className) ?? newSnapshots[0];
  },
};
