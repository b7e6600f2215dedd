import { Loader } from '../../check/loading.ts';
import type { Evidence } from '../../check/scan-cache.ts';
import type { JavaType } from '../../java/model.ts';
import { shortName } from '../../java/type-text.ts';
import { defaultTarget, isAtLeast, versionText } from '../../model/flink-version.ts';
import type { TypeSerializerSnapshot as Snapshot } from '../../model/snapshot.ts';
import type { SchemaSlot } from '../../model/state-schema.ts';
import type { FieldReport, Fix, KryoUse } from '../../plan/finding.ts';
import type { Savepoint } from '../../savepoint/savepoint.ts';
import type { PojoSnapshot } from '../pojo/snapshot.ts';
import { type Issue, under } from './issue.ts';
import type { TargetTypes } from './target-types.ts';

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

export type Compare = (context: Context, old: Snapshot, next: Snapshot, place: Place) => void;

/** Whether the new job differs from the old one in any way that values could notice. */
export function changesAnything({ complete, classes, plan, loader, isDeclared }: TargetTypes): boolean {
  const renames = (plan.packages?.length ?? 0) > 0 || plan.classes?.some(({ to }) => to !== undefined) === true;
  return complete || loader.changesMajor || renames || isDeclared || classes.names().length > 0;
}

/** What the comparison of one slot of one state works with, and what it has found. */
export class Context {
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

  constructor(
    readonly savepoint: Savepoint,
    readonly job: TargetTypes,
    readonly evidence: Evidence,
    readonly slot: SchemaSlot,
  ) {
    this.loader = new Loader(job.loader);
  }

  get changesVersion(): boolean {
    const versions = [defaultTarget(this.savepoint.metadata), this.job.flink];
    // Flink 2.2 and 2.3 call a job's own serializer alike.
    if (versions.every((version) => isAtLeast(version, 2, 2))) return false;
    return new Set(versions.map(versionText)).size > 1;
  }

  get failureCount(): number {
    return this.issues.filter(({ severity }) => severity === 'failure').length;
  }

  add(issue: Issue): void {
    this.issues.push(issue);
  }

  /** The stored serializer makes each value with the constructor that has no arguments, which must be public before Flink 2.2. */
  noteInstantiation(old: PojoSnapshot, { path }: Place): void {
    const model = this.job.classes.get(old.userClass);
    if (!model || model.kind === 'record') return;
    const isAbstract = model.isAbstract === true || model.kind === 'interface';
    const bare = model.methods.find(({ name, parameters }) => name === '<init>' && parameters.length === 0);
    const isHidden = !isAtLeast(this.job.flink, 2, 2) && (model.access !== 'public' || bare?.access !== 'public');
    if (!isAbstract && bare && !isHidden) return;
    // Most abstract classes always were, so only values that were seen count against one.
    if (isAbstract ? !this.evidence.usage(old)?.values : this.evidence.isUnused(old)) return;
    const name = shortName(old.userClass);
    this.add({
      code: 'cannot-instantiate',
      severity: 'failure',
      stage: 'read',
      path,
      message: isAbstract
        ? `${name} is abstract now, but values of that very class are stored.`
        : `Flink cannot make a ${name} without a ${bare ? 'public class and ' : ''}constructor that has no arguments.`,
      exception: isAbstract
        ? isAtLeast(this.job.flink, 2, 3)
          ? 'InstantiationException'
          : 'NullPointerException'
        : bare
          ? 'IllegalAccessException'
          : `NoSuchMethodException: ${old.userClass}.<init>()`,
    });
  }
}
