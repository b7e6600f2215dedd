import { type ColumnChange, columnRules, type ColumnRules } from '../families/evolution/columns.ts';
import { doubt, failure, MIGRATION_EXCEPTION, onBoth } from '../families/evolution/issue.ts';
import type { TargetJob } from '../job/model.ts';
import { namesOperator } from '../model/operator-id.ts';
import type { Finding } from '../plan/finding.ts';
import { holdsPatch } from '../plan/merge.ts';
import type { SqlRule } from '../plan/schema.ts';
import type { Operator, Savepoint, State } from '../savepoint/savepoint.ts';
import { selectStates } from '../savepoint/select.ts';

/** What Flink by itself makes of the columns that the new job declares otherwise. Those that the plan widens are among them. */
export function columnFindings(operator: Operator, state: State, { plan, input, evolutions }: TargetJob): Finding[] {
  const columns = columnRules(evolutions);
  const findingsOf = (changes: readonly (ColumnChange & Pick<SqlRule, 'operator' | 'state'>)[]): Finding[] =>
    changes
      .filter((change) => namesOperator(change.operator, operator) && (change.state ?? state.name) === state.name)
      .flatMap((change) => changedColumn(operator, state, change, columns));
  const isStored = ({ column }: SqlRule): boolean =>
    columns.list(state.views[0]!.schema).some((one) => one.column === column);
  const planned = findingsOf(
    (plan.sql ?? []).filter((rule) => namesOperator(rule.operator, operator) && isStored(rule)),
  );
  return [
    ...planned,
    ...findingsOf(input.columns ?? []).filter(({ path }) => !planned.some((one) => one.path === path)),
  ];
}

/** The declared columns that no rule of the plan fixes. An export goes by the plan alone, so it would leave them as they are. */
export function unplannedColumns(savepoint: Savepoint, { plan, input, evolutions }: TargetJob): Finding[] {
  return (input.columns ?? []).flatMap((change) => {
    const { operator, state } = selectStates(savepoint, { operator: change.operator, state: change.state })[0]!;
    return changedColumn(operator, state, change, columnRules(evolutions))
      .filter(({ mends }) => !mends.some(({ patch }) => holdsPatch(plan, patch, savepoint.operators)))
      .map((found) => ({ ...found, operator: operator.id, state: state.name }));
  });
}

/** Every subtask of a SQL operator stores the same types, so the first stands for all. */
function changedColumn(operator: Operator, state: State, change: ColumnChange, columns: ColumnRules): Finding[] {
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
