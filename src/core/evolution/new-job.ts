import type { FileSet } from '../bytes/source.ts';
import type { ClassLibrary, Constant } from '../java/model.ts';
import type { Operator, Savepoint, StatePiece } from '../savepoint/savepoint.ts';
import type { StateSchema } from '../savepoint/state-info.ts';
import type { TypeSerializerSnapshot } from '../serializers/type-serializer.ts';
import type { FlinkVersion } from './flink-version.ts';
import type { Plan } from './plan/schema.ts';

/** Why the new job has no snapshot for a stored type. */
export interface NoSuccessor {
  /** `gone`: a class is not in the new job. `unknown`: it cannot be told, as with a custom type factory. */
  readonly cause: 'gone' | 'unknown';
  readonly className: string;
  readonly message: string;
}

export interface Successor {
  /**
   * What the new job declares, with the plan's renames, TTL and type applied. A POJO keeps its unregistered
   * subclasses, each as its successor, so that an export describes itself; a subclass that is gone is left out.
   */
  readonly schema: StateSchema;
  /** If there are any, `schema` holds the stored snapshot in those places and must not be written. */
  readonly missing: readonly NoSuccessor[];
}

/** The job that will restore, however it was given. Its methods may throw `Pending`. */
export interface NewJob {
  readonly flink: FlinkVersion;
  readonly plan: Plan;
  /** The classes that were given or edited. */
  readonly classes: ClassLibrary;
  /** `classes` are all that the job has. Otherwise a class that is not among them stays as it is stored. */
  readonly complete: boolean;
  successor(operator: Operator, piece: StatePiece): Successor;
  /** By its name in the new job: for a subclass that only values name. */
  snapshotOfClass(name: string): TypeSerializerSnapshot | undefined;
  /** Whether the field is known to be declared with a primitive type, so that a null would fail the restore. */
  isPrimitive(className: string, field: string): boolean;
  /** What Flink leaves in a field that the stored value lacks. */
  initialValue(className: string, field: string): Constant;
}

export interface NewJobInput {
  readonly plan: Plan;
  /** Without it, the plan's, or else the version that wrote the savepoint. */
  readonly flink?: FlinkVersion | undefined;
  /** Sources, class files, jars and Avro schemas. Without them, the plan's `sources` are laid over the stored classes. */
  readonly classFiles?: FileSet | undefined;
  readonly newSavepoint?: Savepoint | undefined;
}
