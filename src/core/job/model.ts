import type { FileSet } from '../io/source.ts';
import type { ClassLibrary, Constant } from '../java/model.ts';
import type { Operator, Savepoint, SubtaskStateView } from '../savepoint/savepoint.ts';
import type { SchemaSlot, StateSchema } from '../savepoint/state-info.ts';
import type { DecodeContext, TypeSerializerSnapshot } from '../model/snapshot.ts';
import type { JobClasses } from './job-classes.ts';
import type { FlinkVersion } from '../model/flink-version.ts';
import type { Plan } from '../plan/schema.ts';

/** Something said of one place in a state's type. */
export interface Remark {
  /** Field names joined by dots, within the slot's type. */
  readonly path?: string | undefined;
  readonly slot?: SchemaSlot | undefined;
  readonly message: string;
}

/** Why the new job has no snapshot for a stored type. */
export interface NoNewSchema extends Remark {
  /** `gone`: a class is not in the new job. `unknown`: it cannot be told. `invalid`: Flink cannot extract the type. */
  readonly cause: 'gone' | 'unknown' | 'invalid';
  readonly className: string;
}

export interface NewSchema {
  /**
   * What the new job declares, with the plan's renames, TTL and type applied. A POJO keeps its unregistered
   * subclasses, each as its successor, so that an export describes itself; a subclass that is gone is left out.
   */
  readonly schema: StateSchema;
  /** If there are any, `schema` holds the stored snapshot in those places and must not be written. */
  readonly missing: readonly NoNewSchema[];
  /** Where code that is not run decides, such as a type factory, and `schema` keeps the stored serializer on trust. */
  readonly assumed: readonly Remark[];
  /** The plan's `type` is not the one that the new job's savepoint shows, which `schema` has. */
  readonly overrulesType: boolean;
}

/** The job that will restore, however it was given. Its methods may throw `Pending`. */
export interface TargetJob {
  /** What it was made from. */
  readonly input: TargetJobInput;
  readonly flink: FlinkVersion;
  readonly plan: Plan;
  /** The classes that were given or edited. */
  readonly classes: ClassLibrary;
  /** `classes`, with their code, over those that stand in for the rest. */
  readonly library: ClassLibrary;
  /** `classes` are all that the job has. Otherwise a class that is not among them stays as it is stored. */
  readonly complete: boolean;
  /** The same, with the stored classes where those stand in, and what a restore can load. */
  readonly loader: JobClasses;
  /** A savepoint of the new job, whose snapshots take the place of extracted ones. */
  readonly newSavepoint?: Savepoint | undefined;
  newSnapshot(operator: Operator, view: SubtaskStateView): NewSchema;
  /** By its name in the new job: for a subclass that only values name. */
  snapshotOfClass(name: string): TypeSerializerSnapshot | undefined;
  /** Whether the field is known to be declared with a primitive type, so that a null would fail the restore. */
  isPrimitive(className: string, field: string): boolean;
  /** What Flink leaves in a field that the stored value lacks. */
  initialValue(className: string, field: string): Constant;
}

export interface TargetJobInput {
  readonly plan: Plan;
  /** Without it, the plan's, or else the version that wrote the savepoint. */
  readonly flink?: FlinkVersion | undefined;
  /** Sources, class files, jars and Avro schemas. Without them, the plan's `sources` are laid over the stored classes. */
  readonly classFiles?: FileSet | undefined;
  /** What `loadClasses` made of `classFiles`, so that a jar is opened once for many plans. */
  readonly classes?: ClassLibrary | undefined;
  /** Where an export is judged: what is known of the job that wrote its input. */
  readonly writtenWith?: DecodeContext | undefined;
  readonly newSavepoint?: Savepoint | undefined;
}
