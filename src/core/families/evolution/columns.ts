import type { Verdict } from '../../model/snapshot.ts';
import type { SchemaSlot, StateSchema } from '../../model/state-schema.ts';
import type { Fix } from '../../plan/finding.ts';
import type { Evolution } from './family.ts';

/** A column of a SQL state, or a field or element within one. */
export interface SqlColumn {
  /** Its name in a plan: `value.f2`, `key.f0`, `value.f3.city`. */
  readonly column: string;
  readonly slot: SchemaSlot;
  /** 0 for a column, 1 for a part of one, and so on. */
  readonly depth: number;
  readonly type: string;
}

export interface ColumnChange {
  /** One of those listed, or any name for an added column. */
  readonly column: string;
  /** In SQL. Null if the new job lacks the column. */
  readonly type: string | null;
  readonly added?: boolean;
}

export interface ColumnVerdict {
  readonly column: string;
  readonly stored: string | null;
  readonly wanted: string | null;
  /** What Flink does with the savepoint as it is. `unknown` also where the type could not be read. */
  readonly verdict: Extract<Verdict, 'as-is' | 'incompatible' | 'unknown'>;
  readonly reason: string;
  /** The step with which an export restores. */
  readonly fix?: Fix | undefined;
}

/** A column declared with another type. */
export interface Retyped {
  readonly from: string;
  readonly to: string;
  /** Why the stored bytes cannot stand for values of the new type. */
  readonly obstacle?: string;
  /** The same object if nothing changes, or nothing can. */
  readonly schema: StateSchema;
}

/** For a family whose snapshots declare the types of columns, which the plan's rules under `sql` change. */
export interface ColumnRules {
  /** Parents first. Empty for a state that has none. */
  list(schema: StateSchema): SqlColumn[];
  /** Whether the change breaks the restore, and why. Throws for a column that is not stored. */
  judge(schema: StateSchema, change: ColumnChange, where: { operator: string; state: string }): ColumnVerdict;
  /** Throws for a column that is not stored, and for a text that is no type. */
  retype(schema: StateSchema, column: string, type: string): Retyped;
}

/** A plan names columns in one language of types, so one family has them. */
export const columnRules = (evolutions: readonly Evolution[]): ColumnRules =>
  evolutions.flatMap(({ columns }) => columns ?? [])[0]!;
