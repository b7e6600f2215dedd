import { type ColumnChange, columnRules, type ColumnRules, type SqlColumn } from '../families/evolution/columns.ts';
import { doubt, failure, MIGRATION_EXCEPTION, onBoth } from '../families/evolution/issue.ts';
import type { TargetTypes } from '../families/evolution/target-types.ts';
import { SQL_COLUMNS } from '../families/sql/column-rules.ts';
import { namesOperator } from '../model/operator-id.ts';
import type { Finding } from '../plan/finding.ts';
import type { Operator, State } from '../savepoint/savepoint.ts';

/** A column that the plan widens is one that the new job declares so, which Flink by itself refuses. */
export function columnFindings(
  operator: Operator,
  state: State,
  { plan: { sql = [] }, evolutions }: TargetTypes,
): Finding[] {
  const columns = columnRules(evolutions);
  const changes = sql
    .filter((rule) => namesOperator(rule.operator, operator) && (rule.state ?? state.name) === state.name)
    .filter((rule) => columns.list(state.views[0]!.schema).some(({ column }) => column === rule.column));
  return changes.flatMap((change) => changedColumn(operator, state, change, columns));
}

/** Every subtask of a SQL operator stores the same types, so the first stands for all. */
export function changedColumn(operator: Operator, state: State, change: ColumnChange, columns: ColumnRules): Finding[] {
  const where = { operator: operator.id, state: state.name };
  const { column: path, verdict, reason, fix } = columns.judge(state.views[0]!.schema, change, where);
  if (verdict === 'as-is') return [];
  const details = { path, mends: fix ? [fix] : [] };
  const fails = onBoth({ failsAt: path.startsWith('key') ? 'restore' : 'declare', exception: MIGRATION_EXCEPTION });
  return [
    verdict === 'unknown'
      ? doubt('column-changed', reason, details)
      : failure('column-changed', reason, fails, details),
  ];
}

export const sqlColumns = (state: State): SqlColumn[] => SQL_COLUMNS.list(state.views[0]!.schema);

export const changedColumns = (operator: Operator, state: State, changes: readonly ColumnChange[]): Finding[] =>
  changes.flatMap((change) => changedColumn(operator, state, change, SQL_COLUMNS));
