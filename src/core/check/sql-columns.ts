import { namesOperator } from '../model/operator-id.ts';
import type { Operator, State } from '../savepoint/savepoint.ts';
import type { Plan } from '../plan/schema.ts';
import type { Finding } from '../plan/finding.ts';
import { type ColumnChange, judgeColumns, sqlColumns } from '../migrate/sql/column-changes.ts';
import { doubt, failure, MIGRATION_EXCEPTION, onBoth } from '../families/evolution/issue.ts';

/** A column that the plan widens is one that the new job declares so, which Flink by itself refuses. */
export function columnFindings(operator: Operator, state: State, { sql = [] }: Plan): Finding[] {
  const changes = sql
    .filter((rule) => namesOperator(rule.operator, operator) && (rule.state ?? state.name) === state.name)
    .filter((rule) => sqlColumns(state).some(({ column }) => column === rule.column));
  return changes.length === 0 ? [] : changedColumns(operator, state, changes);
}

export function changedColumns(operator: Operator, state: State, changes: readonly ColumnChange[]): Finding[] {
  return judgeColumns(operator, state, changes).flatMap(({ column: path, verdict, reason, fix }) => {
    const details = { path, mends: fix ? [fix] : [] };
    const fails = onBoth({ failsAt: path.startsWith('key') ? 'restore' : 'declare', exception: MIGRATION_EXCEPTION });
    if (verdict === 'as-is') return [];
    return verdict === 'unknown'
      ? doubt('column-changed', reason, details)
      : failure('column-changed', reason, fails, details);
  });
}
