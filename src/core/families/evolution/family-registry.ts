import type { SnapshotFamily } from '../../model/snapshot.ts';
import { SnapshotRegistry } from '../shared/registry.ts';
import type { Evolution, Family } from './family.ts';

/** The families that a savepoint is opened with. All that is later done with it asks these, and no others. */
export class FamilyRegistry extends SnapshotRegistry {
  constructor(
    private readonly all: readonly Family[],
    /** From plugins and described layouts. They take the place of others with the same class name. */
    readonly added: readonly SnapshotFamily[] = [],
  ) {
    super([...all.flatMap(({ snapshots }) => snapshots), ...added]);
  }

  evolutions(): Promise<Evolution[]> {
    return Promise.all(this.all.flatMap((family) => family.evolution?.() ?? []));
  }
}
