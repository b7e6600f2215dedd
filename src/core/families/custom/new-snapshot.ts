import type { SnapshotRegistry } from '../shared/registry.ts';
import type { SnapshotFamily, TypeSerializerSnapshot } from '../../model/snapshot.ts';

/** A family from a plugin, which may know what the new job has in the place of a stored snapshot. */
export interface CustomFamily extends SnapshotFamily {
  newSnapshotOf?(old: TypeSerializerSnapshot): TypeSerializerSnapshot | undefined;
}

/** What plugins say the new job has where `old` was stored, or else `old`. Its children are still the stored ones. */
export function newCustomSnapshot(old: TypeSerializerSnapshot, registry: SnapshotRegistry): TypeSerializerSnapshot {
  const families: readonly CustomFamily[] = registry.added;
  const newSnapshots = families.flatMap((family) => family.newSnapshotOf?.(old) ?? []);
  return newSnapshots.find(({ className }) => className !== old.className) ?? newSnapshots[0] ?? old;
}
