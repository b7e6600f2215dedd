import type { TypeSerializerSnapshot } from './snapshot.ts';
import type { StateKind, StateSchema } from './state-schema.ts';

// What a job declares, whatever it was learned from: its jar, a run of its `main()`, a savepoint or a description.

/** A line of the job's code. */
export interface CodeLocation {
  /** A binary name. */
  readonly className: string;
  /** The source's path below its source root, such as `com/acme/Job.java`. */
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

/** Why something about the job is not known. */
export interface Gap {
  readonly reason: string;
  /** Where the reading stopped. */
  readonly at?: CodeLocation | undefined;
  /** What the person can give to close it. */
  readonly needs?: 'main' | 'arguments' | 'settings' | 'classes' | 'flink-lib' | undefined;
}

export type Fact<T> = { readonly known: true; readonly value: T } | ({ readonly known: false } & Gap);

export const known = <T>(value: T): Fact<T> => ({ known: true, value });

export const unknown = (gap: Gap): Fact<never> => ({ known: false, ...gap });

const REMEDIES: Readonly<Record<NonNullable<Gap['needs']>, string>> = {
  main: 'Name the main class (--main).',
  arguments: "Give the job's arguments (after --).",
  settings: "Give the cluster's settings (-D KEY=VALUE).",
  classes: "Give the job's jar, with the libraries that it uses (--classes).",
  'flink-lib': 'Let real Flink build the job (--flink-lib), or give a savepoint of it (--new-savepoint).',
};

export const codeLocationText = ({ className, line }: CodeLocation): string =>
  line === undefined ? className : `${className}, line ${line}`;

/** Whole sentences: what is not known, why, where the reading stopped, and what to give. */
export function gapText(subject: string, { reason, at, needs }: Gap): string {
  const place = at ? ` (${codeLocationText(at)})` : '';
  return `${subject}: ${reason.replace(/\.$/, '')}${place}.${needs ? ` ${REMEDIES[needs]}` : ''}`;
}

/** The job's own code throws, whatever it restores from. */
export interface JobFailure {
  readonly exception: string;
  readonly message: string;
  readonly at?: CodeLocation | undefined;
}

export interface DeclaredState {
  readonly name: string;
  readonly kind: StateKind;
  /** The snapshots that Flink would write, with the TTL wrapper and the operator's key, as `schemaOf` gives them. */
  readonly schema: Fact<StateSchema>;
  /** The time to live, for a state with TTL. */
  readonly ttlMillis?: Fact<bigint> | undefined;
  /** The declared Java type of its values with its type arguments, which a Kryo snapshot does not hold. */
  readonly javaType?: string | undefined;
  /** It is declared while records are processed, or only on some paths, so a run of the job may not have it. */
  readonly isLazy?: boolean | undefined;
  readonly at?: CodeLocation | undefined;
}

export interface DeclaredKey {
  readonly type: Fact<TypeSerializerSnapshot>;
  /** For each input, what its key selector computes from a record, in a form that is equal for equal selectors. */
  readonly selectors: readonly Fact<string>[];
}

export const TIME_DOMAINS = ['event', 'processing'] as const;
export type TimeDomain = (typeof TIME_DOMAINS)[number];

/** Which of a window operator's timers mean something to it. */
export interface DeclaredWindows {
  /** The time by which its assigner clears windows. Absent for global windows, and where it is not known. */
  readonly time?: TimeDomain | undefined;
  /** The timers on which its trigger fires. */
  readonly firesOn: readonly TimeDomain[];
}

export interface DeclaredOperator {
  /** Flink's generated id, from the uid or else from the topology: 32 hex digits. */
  readonly id: Fact<string>;
  /** From `setUidHash`. A restore looks for state under this id first. */
  readonly uidHash?: string | undefined;
  readonly uid?: string | undefined;
  readonly name?: string | undefined;
  /** The class of its function, source or sink. Absent for a lambda or an anonymous class, whose names shift. */
  readonly className?: string | undefined;
  /** For a window operator with one of Flink's own triggers. */
  readonly windows?: DeclaredWindows | undefined;
  /** Places in the job's `operators`. Absent where the topology is not known. */
  readonly inputs?: readonly number[] | undefined;
  /** What it runs with, the cluster's default included. */
  readonly parallelism: Fact<number>;
  /** What the job sets for its chain; null where it leaves that to the savepoint. */
  readonly maxParallelism: Fact<number | null>;
  /** What a savepoint of it holds. Where that is Flink's default, it does not show whether the job sets it. */
  readonly storedMaxParallelism?: number | undefined;
  /** Null for an operator that is not keyed. */
  readonly key: DeclaredKey | null;
  readonly states: readonly DeclaredState[];
  /** Why it may declare more states than these. */
  readonly gaps: readonly Gap[];
  /** It throws on opening. */
  readonly failure?: JobFailure | undefined;
  readonly at?: CodeLocation | undefined;
}

export interface JobDeclaration {
  readonly mainClass?: string | undefined;
  /** Stateless ones too, inputs first. */
  readonly operators: readonly DeclaredOperator[];
  /** Why it may have more operators than these. */
  readonly gaps: readonly Gap[];
  /** Its `main()` throws before the job is submitted. */
  readonly failure?: JobFailure | undefined;
}

/** How a job is started, as `flink run` takes it. */
export interface JobLaunch {
  /** Without it, the manifest's, or the only one. */
  readonly mainClass?: string | undefined;
  readonly args: readonly string[];
  /** The cluster's settings, such as `parallelism.default`. */
  readonly settings: Readonly<Record<string, string>>;
}
