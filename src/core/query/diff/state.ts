import { sameSnapshot } from '../../families/shared/envelope.ts';
import { ExplorerError } from '../../io/errors.ts';
import type { Progress } from '../../io/progress.ts';
import { sumOf } from '../../io/source.ts';
import { fromCharCodes } from '../../io/text.ts';
import type { DecodeContext, TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { isKeyed, SCHEMA_SLOTS, type SchemaSlot, type StateKind } from '../../model/state-schema.ts';
import { findingUnordered } from '../../model/unordered.ts';
import { rawReason, type Value, type ValueObject } from '../../model/value.ts';
import { keyBytes } from '../../savepoint/batch-builder.ts';
import { EntryCodec } from '../../savepoint/entry-codec.ts';
import type { Problem } from '../../savepoint/part.ts';
import type { SubtaskStateView } from '../../savepoint/savepoint.ts';
import type { SelectedState } from '../../savepoint/select.ts';
import { show, type Shown } from '../display.ts';
import type { LocatedEntry } from '../filter/filter.ts';
import { keyText } from '../filter/key.ts';
import type { Amount } from '../sizes/spread.ts';
import { entrySize, type HeldEntry, joinEntries, type Side } from './join.ts';
import { type SchemaChange, schemaChanges } from './schema.ts';
import { changesBetween, type FieldChange, fingerprint } from './values.ts';

export type Difference = 'added' | 'removed' | 'changed';

export interface SampleDifference {
  readonly is: Difference;
  /** The key, namespace and map key, or the subtask. */
  readonly entry: string;
  /** To look the entry up by. */
  readonly key?: string | undefined;
  readonly fields: readonly { readonly path: string; readonly before?: Shown; readonly after?: Shown }[];
}

export interface StateDiff extends Record<Difference, number> {
  readonly name: string;
  readonly kind: StateKind;
  /** Absent on the side that lacks the state. */
  readonly before?: Amount | undefined;
  readonly after?: Amount | undefined;
  readonly schema: readonly SchemaChange[];
  /** The same bytes under the same schema. */
  same: number;
  /** Equal values that are stored in another way, such as the int 3 and the long 3. */
  equal: number;
  /** How many entries differ in each field. The places in lists are joined as `*`. */
  readonly changedFields: Map<string, number>;
  /** How many entries differ in each key group. Empty if the key groups of the two sides do not correspond. */
  readonly keyGroups: Map<number, number>;
  readonly samples: SampleDifference[];
  readonly notes: string[];
  status: 'waiting' | 'running' | 'done' | 'in part';
}

export interface StateSide extends SelectedState {
  readonly decoding: DecodeContext;
}

export interface DiffOptions {
  readonly progress: Progress;
  /** For each state and kind of difference. */
  readonly samples: number;
  readonly memoryBytes: number;
}

type Sides = readonly [before: readonly SubtaskStateView[], after: readonly SubtaskStateView[]];

const KEY_SLOTS = ['key', 'namespace', 'mapKey'] as const;
const CHANGES_PER_ENTRY = 200;
const FIELDS_SHOWN = 12;
const FIELDS_COUNTED = 200;
const SHOWN_LENGTH = 160;

const same = (left: TypeSerializerSnapshot | undefined, right: TypeSerializerSnapshot | undefined): boolean =>
  left && right ? sameSnapshot(left, right) : left === right;

const decode = ({ codec, batch, index }: LocatedEntry): ValueObject =>
  codec.decode(batch, index) as unknown as ValueObject;

function fingerprintOf(read: () => Value): string {
  const unordered = new Set<Value>();
  return fingerprint(findingUnordered(unordered, read), unordered);
}

/** Compares the entries of one state, which either side may lack. */
export class StateComparison {
  readonly diff: StateDiff;
  private readonly sides: Sides;
  private readonly hasSameValues: boolean;
  private readonly hasSameKeys: boolean;
  private readonly isAligned: boolean;
  private readonly isRescaledBroadcast: boolean;
  /** A copy may be compared with several others, and its size counts once. */
  private readonly measured = { before: new Set<SubtaskStateView>(), after: new Set<SubtaskStateView>() };
  private readonly sampled = { added: 0, removed: 0, changed: 0 };

  constructor(
    private readonly before: StateSide | undefined,
    private readonly after: StateSide | undefined,
    private readonly options: DiffOptions,
  ) {
    const { name, kind } = (after ?? before)!.state;
    this.sides = [before?.state.views ?? [], after?.state.views ?? []];
    this.isRescaledBroadcast =
      kind === 'broadcast' && !!before && !!after && before.operator.parallelism !== after.operator.parallelism;
    const views = this.sides.flat();
    const agree = (slot: SchemaSlot): boolean =>
      views.every(({ schema }) => same(schema[slot], views[0]!.schema[slot]));
    this.hasSameKeys = KEY_SLOTS.every(agree);
    this.hasSameValues = SCHEMA_SLOTS.every(agree);
    this.isAligned =
      isKeyed(kind) &&
      agree('key') &&
      (before ?? after)!.operator.maxParallelism === (after ?? before)!.operator.maxParallelism;
    this.diff = {
      name,
      kind,
      before: before && { entries: 0, bytes: 0 },
      after: after && { entries: 0, bytes: 0 },
      schema: before && after ? schemaChanges(before.state, after.state) : [],
      added: 0,
      removed: 0,
      changed: 0,
      same: 0,
      equal: 0,
      changedFields: new Map(),
      keyGroups: new Map(),
      samples: [],
      notes: this.isRescaledBroadcast
        ? [
            'The parallelism differs, so the copies of this broadcast state are paired in turn, as Flink deals them out.',
          ]
        : [],
      status: 'waiting',
    };
  }

  async run(onProblem: (problem: Problem) => void): Promise<void> {
    const { diff, options } = this;
    const { operator } = (this.after ?? this.before)!;
    const giveUp = (message: string): void => {
      if (diff.status !== 'in part') onProblem({ message, operator: operator.id, states: [diff.name] });
      diff.status = 'in part';
    };
    const codecs = (side: StateSide | undefined, views: readonly SubtaskStateView[]): Side =>
      new Map(views.map((view) => [view, new EntryCodec(diff.kind, view.schema, side!.decoding)]));
    diff.status = 'running';
    options.progress.begin(`Comparing ${diff.name}`, sumOf(this.sides[1].map(({ reader }) => reader.size)));
    try {
      for (const [before, after] of this.rounds()) {
        await joinEntries({
          ...options,
          before: codecs(this.before, before),
          after: codecs(this.after, after),
          keyGroups: this.isAligned ? { first: 0, count: operator.maxParallelism } : undefined,
          identify: (entry) => this.identify(entry),
          visit: (before, after) => this.visit(before, after, giveUp),
          onUnsplit: (reason) => giveUp(`Entries that cannot be told apart were not compared. ${reason}`),
        });
        for (const view of before) this.measured.before.add(view);
        for (const view of after) this.measured.after.add(view);
      }
      if (diff.status === 'running') diff.status = 'done';
    } catch (error) {
      if (!(error instanceof ExplorerError)) throw error;
      giveUp(error.message);
    }
  }

  /** The pieces to join at a time. On a rescale, subtask i gets the broadcast state of subtask i modulo the old number. */
  private rounds(): Sides[] {
    if (!this.isRescaledBroadcast) return [this.sides];
    const [before, after] = this.sides;
    const length = Math.max(before.length, after.length);
    return Array.from({ length }, (_, at) => [[before[at % before.length]!], [after[at % after.length]!]]);
  }

  /** The elements of an operator's list have no keys, and move between subtasks. They are paired by their values. */
  private identify(entry: LocatedEntry): string {
    const { view, codec, batch, index } = entry;
    const { kind } = this.diff;
    if (kind === 'operator-list' || kind === 'union') return fingerprintOf(() => codec.value(batch, index)!);
    const key = this.hasSameKeys
      ? fromCharCodes(keyBytes(batch, index))
      : fingerprintOf(() => codec.key(batch, index) as ValueObject);
    return kind === 'broadcast' && !this.isRescaledBroadcast ? `${view.subtask} ${key}` : key;
  }

  private visit(before: HeldEntry | undefined, after: LocatedEntry | undefined, giveUp: (why: string) => void): void {
    const { diff } = this;
    if (!before || !after) {
      const is = after ? 'added' : 'removed';
      const entry = this.wantsSample(is) ? (after ?? before!.locate()) : undefined;
      const changes = entry ? [{ path: '', [after ? 'after' : 'before']: decode(entry).value }] : [];
      this.note(is, after?.batch.keyGroup ?? before!.keyGroup, entry, changes);
    } else if (this.hasSameValues && before.hasValueOf(after)) {
      diff.same++;
    } else {
      const unordered = new Set<Value>();
      const [old, next] = findingUnordered(unordered, () => [decode(before.locate()).value, decode(after).value]);
      const changes = changesBetween(old, next, CHANGES_PER_ENTRY, unordered);
      if (changes.length === 0) diff.equal++;
      else this.note('changed', after.batch.keyGroup, this.wantsSample('changed') ? after : undefined, changes);
      const reason = this.hasSameValues ? undefined : rawReason([old!, next!]);
      if (reason !== undefined)
        giveUp(`The schemas differ, and some values could only be compared as bytes. ${reason}`);
    }
    if (before && !this.measured.before.has(before.view)) {
      diff.before!.entries++;
      diff.before!.bytes += before.size;
    }
    if (after && !this.measured.after.has(after.view)) {
      diff.after!.entries++;
      diff.after!.bytes += entrySize(after);
    }
  }

  private wantsSample(is: Difference): boolean {
    return this.sampled[is] < this.options.samples;
  }

  private note(
    is: Difference,
    keyGroup: number,
    sample: LocatedEntry | undefined,
    changes: readonly FieldChange[],
  ): void {
    const { diff } = this;
    if (sample) {
      diff.samples.push(sampleOf(is, sample, changes));
      this.sampled[is]++;
    }
    diff[is]++;
    if (this.isAligned) diff.keyGroups.set(keyGroup, (diff.keyGroups.get(keyGroup) ?? 0) + 1);
    if (is !== 'changed') return;
    for (const field of new Set(changes.map(({ path }) => path.replace(/(?<![^.])\d+(?![^.])/g, '*')))) {
      const count = diff.changedFields.get(field);
      if (count || diff.changedFields.size < FIELDS_COUNTED) diff.changedFields.set(field, (count ?? 0) + 1);
    }
  }
}

function sampleOf(
  is: Difference,
  { view, codec, batch, index }: LocatedEntry,
  changes: readonly FieldChange[],
): SampleDifference {
  const parts = codec.key(batch, index);
  const shown = (value: Value | undefined): Shown | undefined =>
    value === undefined ? undefined : show(value, SHOWN_LENGTH);
  const names = KEY_SLOTS.flatMap((slot) => shown(parts[slot])?.text ?? []);
  const hasKey = parts.key !== undefined && rawReason(parts.key) === undefined;
  return {
    is,
    entry: [...(isKeyed(codec.kind) ? [] : [`subtask ${view.subtask}`]), ...names].join(' · '),
    key: hasKey ? keyText(parts.key!, view.schema.key!) : undefined,
    fields: changes
      .slice(0, FIELDS_SHOWN)
      .map(({ path, before, after }) => ({ path, before: shown(before), after: shown(after) })),
  };
}
