import type { ByteReader } from '../../io/reader.ts';
import { toBase64 } from '../../io/text.ts';
import type { ClassLibrary } from '../../java/model.ts';
import type { RestoreContext, TypeSerializer, TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { Offenders } from '../../plan/finding.ts';
import { snapshotBytes } from '../shared/envelope.ts';

// What a comparison can ask about the stored entries. It never reads one itself: a scan answers, and it runs again.

export const KEYS_SHOWN = 10;

export class OffenderList implements Offenders {
  count = 0;
  readonly keys: string[] = [];

  add(key: () => string): void {
    if (this.count++ < KEYS_SHOWN) this.keys.push(key());
  }
}

/** What the entries hold at one place of a stored type. A family's `watch` fills in what its types have. */
export class Usage {
  /** Values that are not null, and not of a subclass. */
  values = 0;
  /** By field. */
  readonly nulls = new Map<string, OffenderList>();
  /** The class that declares each field. */
  readonly declaringClasses = new Map<string, string | undefined>();
  /** By the name of the subclass. */
  readonly subclasses = new Map<string, OffenderList>();
  /** What the values name, as far as they could be read: an enum's constants, or the classes within a generic type. */
  readonly names = new Set<string>();
}

/** What a scan found in the subtasks that declare a state alike. It does not depend on the new job. */
export class StateStats {
  readonly entries = new OffenderList();
  readonly usages = new Map<Snapshot, Usage>();
  /** Entries that hold something whose layout is not known, so that what follows it was not seen. */
  readonly undecoded = new OffenderList();
  readonly nullMapValues = new OffenderList();
  readonly damaged = new OffenderList();
  damage: string | undefined;

  usage(snapshot: Snapshot): Usage {
    if (!this.usages.has(snapshot)) this.usages.set(snapshot, new Usage());
    return this.usages.get(snapshot)!;
  }
}

/** Reads as much of one stored value as it needs. */
export type ValueTest = (input: ByteReader) => boolean;

/** Stands between a scan and the serializers, and keeps what it sees. The scan calls `skip` on them. */
export interface Watcher {
  restore(snapshot: Snapshot, context: RestoreContext): TypeSerializer;
}

/** A question about the entries that does depend on the new job. */
export type DataCheck =
  /** Which entries hold a value of this type that passes a test? `id` tells the tests of one type apart. */
  | { readonly kind: 'values'; readonly snapshot: Snapshot; readonly id: string; readonly start: () => ValueTest }
  /** Which map keys become equal once these fields of theirs are lost? */
  | { readonly kind: 'merge'; readonly lost: ReadonlyMap<Snapshot, readonly string[]> }
  /** Which entries cannot be read if subclasses without a stored schema are taken to have these? */
  | { readonly kind: 'trial'; readonly subclasses: ReadonlyMap<string, Snapshot> }
  /** What does a family's own watcher see in all the entries? */
  | { readonly kind: 'watch'; readonly id: string; readonly start: () => Watcher };

export interface Answer {
  readonly offenders: OffenderList;
  readonly watcher?: Watcher | undefined;
  /** Some entries could not be read far enough to tell. */
  isPartial?: boolean;
}

/** The entries of one schema group. Each answer is undefined until a scan has given it. */
export interface Evidence {
  /** False for a description of a job. Its states are taken to hold values, of which no question is ever answered. */
  readonly hasEntries: boolean;
  /** Looking here does not make the verdict rest on the entries. */
  readonly known: StateStats | undefined;
  usage(snapshot: Snapshot): Usage | undefined;
  /** Only if every entry was seen to its end, so that what it lacks is certain not to be stored. */
  wholeUsage(snapshot: Snapshot): Usage | undefined;
  /** Whether it is certain that no value is stored there. */
  isUnused(snapshot: Snapshot): boolean;
  dataCheck(dataCheck: DataCheck): Answer | undefined;
}

export const snapshotId = (snapshot: Snapshot): string => toBase64(snapshotBytes(snapshot));

const libraryIds = new WeakMap<ClassLibrary, number>();
let libraryCount = 0;

/** For the `id` of a data check: tells the answers for one job's classes from those for the next edit's. */
export function libraryId(classes: ClassLibrary): number {
  if (!libraryIds.has(classes)) libraryIds.set(classes, libraryCount++);
  return libraryIds.get(classes)!;
}
