import {
  type Answer,
  type DataCheck,
  type Evidence,
  snapshotId,
  StateStats,
  Usage,
} from '../families/evolution/evidence.ts';
import type { ClassLibrary } from '../java/model.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../model/snapshot.ts';
import type { Offenders } from '../plan/finding.ts';
import type { State, SubtaskStateView } from '../savepoint/savepoint.ts';
import type { KeyHashes } from './key-hashes.ts';

function dataCheckId(dataCheck: DataCheck): string {
  if (dataCheck.kind === 'watch') return `watch ${dataCheck.id}`;
  if (dataCheck.kind === 'values') return `values ${snapshotId(dataCheck.snapshot)} ${dataCheck.id}`;
  const parts =
    dataCheck.kind === 'merge'
      ? [...dataCheck.lost].map(([{ userClass }, fields]) => [userClass, ...fields])
      : [...dataCheck.subclasses.values()].map(snapshotId);
  return JSON.stringify([dataCheck.kind, parts]);
}

/** `view` stands for one of the state's schema groups. Without a data check, its stats are wanted. */
export interface Question {
  readonly state: State;
  readonly view: SubtaskStateView;
  readonly dataCheck?: DataCheck | undefined;
}

/** What scans have found in one savepoint. Keep it from edit to edit: most edits then need no scan. */
export class ScanCache {
  readonly stateStats = new Map<SubtaskStateView, StateStats>();
  private readonly answers = new Map<SubtaskStateView, Map<string, Answer>>();

  private readonly hashes = new WeakMap<ClassLibrary, Map<string, KeyHashes>>();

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

  /** What these classes make of each operator's keys, by its id. */
  keyHashes(classes: ClassLibrary): Map<string, KeyHashes> {
    if (!this.hashes.has(classes)) this.hashes.set(classes, new Map());
    return this.hashes.get(classes)!;
  }

  /** For `storedClasses`: whether a field, by its declaring class, was seen to hold null. */
  readonly holdsNull = (className: string, field: string): boolean =>
    [...this.stateStats.values()].some(({ usages }) =>
      [...usages.values()].some(
        ({ nulls, declaringClasses }) => nulls.has(field) && declaringClasses.get(field) === className,
      ),
    );
}

/** The scan results as the check of one schema group sees them. It notes what was asked and is not known yet. */
export class GroupEvidence implements Evidence {
  /** The answer rests on what the entries hold. */
  consulted = false;
  readonly open: Question[] = [];
  readonly known: StateStats | undefined;

  constructor(
    private readonly scans: ScanCache,
    private readonly state: State,
    private readonly view: SubtaskStateView,
    readonly hasEntries: boolean,
  ) {
    this.known = hasEntries ? scans.stateStats.get(view) : undefined;
    if (!scans.isSound) this.askForStats();
  }

  private askForStats(): void {
    const { known, open, state, view } = this;
    if (this.hasEntries && !known && open.every(({ dataCheck }) => dataCheck)) open.push({ state, view });
  }

  usage(snapshot: Snapshot): Usage | undefined {
    this.askForStats();
    this.consulted = true;
    return this.known?.usage(snapshot);
  }

  /** All the entries, if they are known. */
  entries(): Offenders | undefined {
    const { known } = this;
    this.askForStats();
    return known?.entries.count === 0 && known.damage !== undefined ? undefined : known?.entries;
  }

  nullMapValues(): Offenders | undefined {
    this.askForStats();
    return this.known?.nullMapValues;
  }

  isUnused(snapshot: Snapshot): boolean {
    return this.wholeUsage(snapshot)?.values === 0;
  }

  wholeUsage(snapshot: Snapshot): Usage | undefined {
    const usage = this.usage(snapshot);
    return this.known?.undecoded.count === 0 && this.known.damage === undefined ? usage : undefined;
  }

  dataCheck(dataCheck: DataCheck): Answer | undefined {
    if (!this.hasEntries) return undefined;
    const answer = this.scans.answer(this.view, dataCheck);
    const isAsked = this.open.some(
      (question) => question.dataCheck && dataCheckId(question.dataCheck) === dataCheckId(dataCheck),
    );
    if (!answer && !isAsked) this.open.push({ state: this.state, view: this.view, dataCheck });
    return answer;
  }
}
