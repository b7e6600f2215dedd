import { type ColumnPlace, columnPlaces } from '../../families/sql/columns.ts';
import { typeText } from '../../families/sql/sql-type.ts';
import { obstacle, wantedShape, widened } from '../../families/sql/widen.ts';
import { InputError } from '../../io/errors.ts';
import { absent } from '../../model/nearest.ts';
import type { Verdict } from '../../model/snapshot.ts';
import type { SchemaSlot } from '../../model/state-schema.ts';
import type { Fix } from '../../plan/finding.ts';
import type { Operator, State } from '../../savepoint/savepoint.ts';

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
  /** One of `sqlColumns`, or any name for an added column. */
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

/** Empty for a state that has no SQL types. Every subtask of a SQL operator stores the same ones. */
export function sqlColumns(state: State): SqlColumn[] {
  return columnPlaces(state.views[0]!.schema).map(({ column, slot, depth, type }) => ({
    column,
    slot,
    depth,
    type: typeText(type),
  }));
}

export function findColumn(sites: readonly ColumnPlace[], column: string): ColumnPlace {
  const [found, rival] = sites.filter((site) => site.column === column);
  if (!found)
    throw absent(
      'SQL column',
      column,
      sites.map((site) => site.column),
    );
  if (rival) throw new InputError(`Two SQL columns are called ${column}. Give the type of the row that holds them.`);
  return found;
}

const ANY_CHANGE = 'Flink restores a row only if all its types are exactly the stored ones.';
const UNCOMPARED = 'Flink does not compare the types here, and would read the stored bytes as the new type.';

function judgeType(
  site: ColumnPlace,
  text: string,
  rule: { operator: string; state?: string },
): Omit<ColumnVerdict, 'column' | 'stored'> {
  const shape = wantedShape(site.type, text);
  const wanted = typeText(shape);
  const change = `${typeText(site.type)} becomes ${wanted}.`;
  const why = obstacle(site.type, shape);
  if (why) {
    const reason = `${change} ${site.compared ? ANY_CHANGE : UNCOMPARED} An export cannot mend it: ${why}.`;
    return { wanted, verdict: site.compared ? 'incompatible' : 'unknown', reason };
  }
  if (widened(site.type, shape) === site.type) return { wanted, verdict: 'as-is', reason: 'The type is unchanged.' };
  if (!site.compared) return { wanted, verdict: 'as-is', reason: `${change} ${UNCOMPARED} They mean the same in it.` };
  return {
    wanted,
    verdict: 'incompatible',
    reason: `${change} ${ANY_CHANGE} The stored values fit the new type, so an export can declare it.`,
    fix: { label: 'Widen it', patch: { sql: [{ ...rule, column: site.column, type: wanted }] } },
  };
}

/** Which of these changes to a state's columns break the restore, and why. Throws for a column that is not stored. */
export function judgeColumns(operator: Operator, state: State, changes: readonly ColumnChange[]): ColumnVerdict[] {
  const sites = columnPlaces(state.views[0]!.schema);
  return changes.map(({ column, type, added }) => {
    if (added)
      return {
        column,
        stored: null,
        wanted: type,
        verdict: 'incompatible',
        reason: `The column is added. ${ANY_CHANGE}`,
      };
    const site = findColumn(sites, column);
    const own = { column, stored: typeText(site.type), wanted: type };
    if (type === null) {
      const reason = `The column is removed. ${site.compared ? ANY_CHANGE : UNCOMPARED}`;
      return { ...own, verdict: site.compared ? 'incompatible' : 'unknown', reason };
    }
    try {
      return {
        ...own,
        ...judgeType(site, type, { operator: operator.id, ...(site.slot !== 'key' && { state: state.name }) }),
      };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { ...own, verdict: 'unknown', reason: error.message };
    }
  });
}
