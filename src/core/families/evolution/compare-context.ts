import type { JavaType } from '../../java/model.ts';
import type { DecodeContext, TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { SchemaSlot } from '../../model/state-schema.ts';
import type { Blocker, CountedEffect, FieldReport, Fix, KryoUse, Offenders } from '../../plan/finding.ts';
import { type GenericType, ruleOf } from './compare.ts';
import type { Evidence, ValueTest } from './evidence.ts';
import { type Issue, under } from './issue.ts';
import { Loader } from './loading.ts';
import { primitiveOf } from './stored-types.ts';
import type { TargetTypes } from './target-types.ts';
import type { TranscodeContext } from './transcode.ts';

/** A place in a state's type. */
export interface Place {
  readonly path: string;
  /** What lets an export change the type here. */
  readonly convert: readonly Fix[];
  /** Within an unregistered subclass, which Flink reads with its stored serializer and never compares. */
  readonly unchecked?: boolean | undefined;
  /** Within a removed field, whose values Flink still reads before it throws them away. It is `unchecked` too. */
  readonly discarded?: boolean | undefined;
  /** For the whole of a POJO's field: its type in the new job, if that is at hand. */
  readonly declared?: JavaType | undefined;
  /** It is the whole of a POJO's field. */
  readonly isField?: boolean | undefined;
  /** It is the whole of the state's value, or of its elements, which a plan's `type` declares. */
  readonly isValue?: boolean | undefined;
}

export const within = (place: Place, name: string | undefined): Place => ({
  ...place,
  path: under(place.path, name),
  isField: false,
  isValue: false,
  declared: undefined,
});

/** Reflection widens a number towards the right, when it sets a primitive field. */
const WIDENING = ['byte', 'short', 'int', 'long', 'float', 'double'];

export function widens(stored: Snapshot, declared: JavaType | undefined): boolean {
  const rank = WIDENING.indexOf(primitiveOf(stored)?.replace('char', 'short') ?? '');
  return declared?.kind === 'primitive' && rank >= 0 && WIDENING.indexOf(declared.name) > rank;
}

/** An export's context whose blockers and effects go nowhere else, to ask the export's own code what it would do. */
export interface DryRun {
  readonly transcoding: TranscodeContext;
  readonly log: { readonly blockers: readonly Blocker[]; readonly countedEffects: readonly CountedEffect[] };
}

/** The restore that is being judged, as the check hands it to the families. */
export interface Restore {
  readonly oldDecoding: DecodeContext;
  readonly newDecoding: DecodeContext;
  /** Whether the new version of Flink may call a job's own serializer differently. */
  readonly changesVersion: boolean;
  compare(context: CompareContext, old: Snapshot, next: Snapshot, place: Place): void;
  dryRun(convertFix: Fix, declared?: JavaType): DryRun;
}

/** Whether the new job differs from the old one in any way that values could notice. */
export function changesAnything({ complete, classes, plan, loader, isDeclared }: TargetTypes): boolean {
  const renames = (plan.packages?.length ?? 0) > 0 || plan.classes?.some(({ to }) => to !== undefined) === true;
  return complete || loader.changesMajor || renames || isDeclared || classes.names().length > 0;
}

/** What the comparison of one slot of one state works with, and what it has found. */
export class CompareContext {
  readonly issues: Issue[] = [];
  readonly fields: FieldReport[] = [];
  readonly kryo: KryoUse[] = [];
  /** For each stored POJO, the fields whose values no new field takes. */
  readonly lost = new Map<Snapshot, readonly string[]>();
  /** What Flink will take for the subclasses that are stored without a schema, and whose old class is not known. */
  readonly guessed = new Map<string, Snapshot>();
  /** Subclasses without a schema that were compared. They can hold each other. */
  readonly visited = new Set<Snapshot>();
  readonly loader: Loader;

  /** Of the stored values. */
  readonly decoding: DecodeContext;

  constructor(
    readonly job: TargetTypes,
    readonly evidence: Evidence,
    readonly slot: SchemaSlot,
    readonly restore: Restore,
  ) {
    this.loader = new Loader(job);
    this.decoding = restore.oldDecoding;
  }

  /** Walks a stored type and the new one, and notes what Flink makes of each difference. */
  compare(old: Snapshot, next: Snapshot, place: Place): void {
    this.restore.compare(this, old, next, place);
  }

  get failureCount(): number {
    return this.issues.filter(({ severity }) => severity === 'failure').length;
  }

  add(issue: Issue): void {
    this.issues.push(issue);
  }

  isSameClass(old: Snapshot, next: Snapshot): boolean {
    // A renamed class fails to load anyway. Its parts are still compared, for what an export has to do.
    return (
      old.userClass === next.userClass ||
      (old.userClass !== undefined && this.job.loader.rename(old.userClass) === next.userClass)
    );
  }

  generic(snapshot: Snapshot): GenericType | undefined {
    return ruleOf(this.job.evolutions, snapshot)?.generic?.(snapshot);
  }

  /** The entries that hold a value of `old` which passes a test. Nothing while that cannot be told. */
  entriesWhere(old: Snapshot, what: readonly string[], start: () => ValueTest): Offenders | undefined {
    const answer = this.evidence.dataCheck({ kind: 'values', snapshot: old, id: what.join(' '), start });
    return answer?.offenders.count === 0 && answer.isPartial ? undefined : answer?.offenders;
  }
}
