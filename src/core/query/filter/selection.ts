import type { EntryCodec } from '../../savepoint/entry-codec.ts';
import type { EntryBatch, EntryQuery } from '../../savepoint/part.ts';
import type { SubtaskStateView } from '../../savepoint/savepoint.ts';
import type { Task } from '../../savepoint/shared-work.ts';

/** One entry, still as bytes. */
export interface LocatedEntry {
  readonly view: SubtaskStateView;
  readonly codec: EntryCodec;
  readonly batch: EntryBatch;
  readonly index: number;
}

/** Must answer the same each time it is asked. */
export type EntryTest = (entry: LocatedEntry) => boolean;

/** Which entries of a state are rows. Without any member, all. */
export interface RowSelection extends Pick<EntryQuery, 'keyGroups' | 'keyPrefix'> {
  readonly subtask?: number | undefined;
  readonly test?: EntryTest | undefined;
  /** By which other threads make the same test. */
  readonly task?: Task | undefined;
}
