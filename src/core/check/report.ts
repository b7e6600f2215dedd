import type { OperatorNames } from '../job/matching.ts';
import type { CodeLocation } from '../model/job-declaration.ts';
import type { Verdict } from '../model/snapshot.ts';
import type { StateKind } from '../model/state-schema.ts';
import type {
  Backend,
  Blocker,
  FieldReport,
  Finding,
  KryoUse,
  Loss,
  Outcome,
  StateLocation,
  Unit,
} from '../plan/finding.ts';

/** What Flink does with one state by itself. */
export interface StateReport {
  readonly operator: string;
  readonly uid: string | null;
  /** Where the new job declares it, or else its operator. */
  readonly at?: CodeLocation | undefined;
  readonly state: string;
  readonly kind: StateKind;
  readonly type: string;
  /** Flink's own, or `unknown` where there is a doubt. Where Flink throws instead, `incompatible`. */
  readonly verdict: Verdict;
  readonly keyVerdict?: Verdict | undefined;
  /** On the report's backends. */
  readonly restores: boolean | null;
  readonly outcomes: Readonly<Record<Backend, Outcome>>;
  readonly fields: readonly FieldReport[];
  /** Failures, on either backend, and doubts. */
  readonly problems: readonly Finding[];
  readonly warnings: readonly Finding[];
  readonly kryo: readonly KryoUse[];
}

/** What an export with the plan does. */
export interface ExportReport {
  /** Whether Flink restores the export. */
  readonly restores: boolean | null;
  readonly blockers: readonly Blocker[];
  readonly doubts: readonly Blocker[];
  /** The export is written only once each is accepted. Absent if a blocker ends it before that can be told. */
  readonly losses?: readonly Loss[] | undefined;
  readonly effects: readonly (StateLocation & {
    readonly kind: 'change' | 'loss';
    readonly message: string;
    readonly count?: number | undefined;
    readonly unit?: Unit | undefined;
    /** The name of the loss that it is, if it needs a decision. */
    readonly lossName?: string | undefined;
  })[];
}

/** Plain data: it crosses threads, and is what `check --json` prints. */
export interface Report {
  /** With `export`, that one's answer. Otherwise `byItself`. */
  readonly restores: boolean | null;
  /** Whether Flink restores the savepoint as it is, on all of `backends`. */
  readonly byItself: boolean | null;
  readonly flink: string;
  readonly writtenBy: string;
  /** The one that was chosen, or else the one that the savepoint's layout needs, or else both. */
  readonly backends: readonly Backend[];
  /** The savepoint is from Flink 1 and the new job on Flink 2. */
  readonly isUpgrade: boolean;
  /** A description or the old job's jar stood in for the savepoint. */
  readonly withoutData?: true | undefined;
  /** Something depends on entries that have not been read: run `scanForCheck`, then check again. */
  readonly needsScan: boolean;
  /** The job that was read from the classes. */
  readonly mainClass?: string | undefined;
  /** The stored operators, with the names that the savepoint or the jobs' code give them. */
  readonly operators: readonly OperatorNames[];
  /** What the answer does not rest on, a sentence each. */
  readonly notLookedAt: readonly string[];
  /** Those of the savepoint or of a whole operator. */
  readonly problems: readonly Finding[];
  readonly warnings: readonly Finding[];
  readonly states: readonly StateReport[];
  /** With `export`, that one's. Otherwise those of a restore as it is. */
  readonly losses: readonly Loss[];
  readonly export?: ExportReport | undefined;
}
