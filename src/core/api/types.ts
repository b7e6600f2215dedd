// The data that crosses the door. All but `Savepoint` and `Call` is plain, and can be sent to another thread.

import type { LiveProgress } from '../io/progress.ts';
import type { SnapshotFamily } from '../model/snapshot.ts';
import type { Backend, CountedEffect } from '../plan/finding.ts';
import type { Plan } from '../plan/schema.ts';
import type { DataFormat } from '../query/data/export-data.ts';
import type { Diff, OperatorDiff } from '../query/diff/diff.ts';
import type { StateDiff } from '../query/diff/state.ts';
import type { EntryFilter } from '../query/filter/filter.ts';
import type { StateRef } from '../query/overview.ts';
import type { Amount, Spread } from '../query/sizes/spread.ts';
import type { StateSizes } from '../query/sizes/state-meter.ts';
import type { ConnectorState } from '../savepoint/connectors/connectors.ts';
import type { Problem } from '../savepoint/part.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';

/** What each question from the page comes with. `Partial` is what its answer can show before it ends. */
export interface Call<Partial = never> {
  readonly savepoint: Savepoint;
  readonly progress: LiveProgress<Partial>;
}

export type { Savepoint };
export type { SnapshotFamily } from '../model/snapshot.ts';
export type { Backend, CountedEffect } from '../plan/finding.ts';
export type { Plan } from '../plan/schema.ts';
export type { DataFormat } from '../query/data/export-data.ts';
export type { Diff, OperatorDiff } from '../query/diff/diff.ts';
export type { StateDiff } from '../query/diff/state.ts';
export type { EntryFilter } from '../query/filter/filter.ts';
export type { StateRef } from '../query/overview.ts';
export type { Amount, Spread } from '../query/sizes/spread.ts';
export type { StateSizes } from '../query/sizes/state-meter.ts';
export type { ConnectorState } from '../savepoint/connectors/connectors.ts';
export type { Problem } from '../savepoint/part.ts';
export type { Selection } from '../savepoint/select.ts';
