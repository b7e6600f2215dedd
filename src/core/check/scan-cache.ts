import type { ByteReader } from '../io/reader.ts';
import { toBase64 } from '../io/text.ts';
import type { ClassLibrary } from '../java/model.ts';
import type { State, SubtaskStateView } from '../savepoint/savepoint.ts';
import { snapshotBytes } from '../families/shared/envelope.ts';
import { PojoSnapshot } from '../families/pojo/snapshot.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';
import type { KryoValueCheck } from '../families/kryo/kryo-value-check.ts';
import type { Offenders } from '../plan/finding.ts';

export const KEYS_SHOWN = 10;

export class OffenderList implements Offenders {
  count = 0;
  readonly keys: string[] = [];

  add(key: () => string): void {
    if (this.count++ < KEYS_SHOWN) this.keys.push(key());
  }
}

/** What the entries hold at one place of a stored type. */
export class Usage {
  /** Values that are not null; for a POJO, those of exactly its class. */
  values = 0;
  /** For a POJO: by field. */
  readonly nulls = new Map<string, OffenderList>();
  /** For a POJO: by the name of the subclass. */
  readonly subclasses = new Map<string, OffenderList>();
  /** For an enum: those that some value has. */
  readonly constants = new Set<string>();
  /** For Kryo: the classes that its values hold, as far as they could be read. */
  readonly kryoClasses = new Set<string>();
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

/** A question about the entries that does depend on the new job. */
export type DataCheck =
  /** Which entries hold a value of this type that passes a test? `id` tells the tests of one type apart. */
  | { readonly kind: 'values'; readonly snapshot: Snapshot; readonly id: string; readonly start: () => ValueTest }
  /** Which map keys become equal once these fields of theirs are lost? */
  | { readonly kind: 'merge'; readonly lost: ReadonlyMap<Snapshot, readonly string[]> }
  /** Which entries cannot be read if subclasses without a stored schema are taken to have these? */
  | { readonly kind: 'trial'; readonly subclasses: ReadonlyMap<string, Snapshot> }
  /** Does Kryo read each value right with these classes? `identity` is the same object for as long as they are the same. */
  | {
      readonly kind: 'kryo';
      readonly newClasses: ClassLibrary | undefined;
      readonly toMajor: 1 | 2;
      readonly identity: object | undefined;
    };

export interface Answer {
  readonly offenders: OffenderList;
  readonly valueCheck?: KryoValueCheck | undefined;
  /** Some entries could not be read far enough to tell. */
  isPartial?: boolean;
}

const identities = new WeakMap<object, number>();
let identityCount = 0;

function dataCheckId(dataCheck: DataCheck): string {
  if (dataCheck.kind === 'kryo') {
    const { identity, toMajor } = dataCheck;
    if (identity && !identities.has(identity)) identities.set(identity, identityCount++);
    return `kryo ${toMajor} ${identity && identities.get(identity)}`;
  }
  if (dataCheck.kind === 'values') return `values ${toBase64(snapshotBytes(dataCheck.snapshot))} ${dataCheck.id}`;
  const parts =
    dataCheck.kind === 'merge'
      ? [...dataCheck.lost].map(([pojo, fields]) => [pojo.userClass, ...fields])
      : [...dataCheck.subclasses.values()].map((snapshot) => toBase64(snapshotBytes(snapshot)));
  return JSON.stringify([dataCheck.kind, parts]);
}

/** `piece` is one of the state's variants. Without a probe, its survey is wanted. */
export interface Question {
  readonly state: State;
  readonly view: SubtaskStateView;
  readonly dataCheck?: DataCheck | undefined;
}

/** What scans have found in one savepoint. Keep it from edit to edit: most edits then need no scan. */
export class ScanCache {
  readonly stateStats = new Map<SubtaskStateView, StateStats>();
  private readonly answers = new Map<SubtaskStateView, Map<string, Answer>>();

  /** `isSound` spares the search for damage, in entries that were made from ones without any. */
  constructor(readonly isSound = false) {}

  get foundDamage(): boolean {
    return [...this.stateStats.values()].some(({ damage }) => damage !== undefined);
  }

  answer(view: SubtaskStateView, dataCheck: DataCheck): Answer | undefined {
    return this.answers.get(view)?.get(dataCheckId(dataCheck));
  }

  setAnswer(view: SubtaskStateView, dataCheck: DataCheck, answer: Answer): void {
    this.answers.set(view, (this.answers.get(view) ?? new Map()).set(dataCheckId(dataCheck), answer));
  }

  /** For `storedClasses`: whether a field, by its declaring class, was seen to hold null. */
  readonly holdsNull = (className: string, field: string): boolean =>
    [...this.stateStats.values()].some(({ usages }) =>
      [...usages].some(
        ([snapshot, { nulls }]) =>
          nulls.has(field) &&
          snapshot instanceof PojoSnapshot &&
          snapshot.fields.some(({ name, declaringClass }) => name === field && declaringClass === className),
      ),
    );
}

/** The facts as the check of one variant sees them. It notes what was asked and is not known yet. */
export class Evidence {
  /** The answer rests on what the entries hold. */
  consulted = false;
  readonly open: Question[] = [];
  /** Looking here does not make the answer rest on it. */
  readonly known: StateStats | undefined;

  constructor(
    private readonly scans: ScanCache,
    private readonly state: State,
    private readonly view: SubtaskStateView,
  ) {
    this.known = scans.stateStats.get(view);
    if (!this.known && !scans.isSound) this.open.push({ state, view });
  }

  private askForSurvey(): void {
    const { known, open, state, view } = this;
    if (!known && open.every(({ dataCheck }) => dataCheck)) open.push({ state, view });
  }

  usage(snapshot: Snapshot): Usage | undefined {
    this.askForSurvey();
    this.consulted = true;
    return this.known?.usage(snapshot);
  }

  /** All the entries, if they are known. */
  entries(): Offenders | undefined {
    const { known } = this;
    this.askForSurvey();
    return known?.entries.count === 0 && known.damage !== undefined ? undefined : known?.entries;
  }

  nullMapValues(): Offenders | undefined {
    this.askForSurvey();
    return this.known?.nullMapValues;
  }

  /** Whether it is certain that no value is stored there. */
  isUnused(snapshot: Snapshot): boolean {
    return this.wholeUsage(snapshot)?.values === 0;
  }

  /** Only if every entry was seen to its end, so that what it lacks is certain not to be stored. */
  wholeUsage(snapshot: Snapshot): Usage | undefined {
    const usage = this.usage(snapshot);
    return this.known?.undecoded.count === 0 && this.known.damage === undefined ? usage : undefined;
  }

  dataCheck(dataCheck: DataCheck): Answer | undefined {
    const answer = this.scans.answer(this.view, dataCheck);
    const isAsked = this.open.some(
      (question) => question.dataCheck && dataCheckId(question.dataCheck) === dataCheckId(dataCheck),
    );
    if (!answer && !isAsked) this.open.push({ state: this.state, view: this.view, dataCheck });
    return answer;
  }
}
