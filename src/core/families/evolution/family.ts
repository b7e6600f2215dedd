import type { SnapshotFamily } from '../../model/snapshot.ts';
import { SnapshotRegistry } from '../shared/registry.ts';
import type { ColumnRules } from './columns.ts';
import type { CompareRule } from './compare.ts';
import type { SnapshotRules } from './snapshot-maker.ts';
import type { SchemaLanguage } from './source-files.ts';
import type { MigrationRule } from './transcode.ts';

/** What a family knows of change. Where it says nothing, its snapshots are treated like any others. */
export interface Evolution {
  /** How the new job's snapshots come about. */
  readonly newSnapshot?: SnapshotRules;
  /** Where its types are written in files other than Java's. */
  readonly schemaLanguage?: SchemaLanguage;
  /** What Flink does with its stored snapshots in a restore. */
  readonly compare?: CompareRule;
  /** How its values are carried from a stored snapshot to a new one. */
  readonly transcode?: readonly MigrationRule[];
  /** Where its snapshots declare the types of columns. */
  readonly columns?: ColumnRules;
}

/** Serializers that belong together. Each family is one folder, and one line of `families.ts`. */
export interface Family {
  readonly snapshots: readonly SnapshotFamily[];
  /** Loaded on demand, so that reading never pays for it. */
  evolution?(): Promise<Evolution>;
}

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
