import { type ColumnRules, columnRules } from '../../families/evolution/columns.ts';
import { InputError } from '../../io/errors.ts';
import { operatorLabel } from '../../model/operator-id.ts';
import { isKeyed, type StateSchema } from '../../model/state-schema.ts';
import type { SqlRule } from '../../plan/schema.ts';
import { rewriteStates } from '../../savepoint/rewrite.ts';
import type { Savepoint } from '../../savepoint/savepoint.ts';
import { findOperator, selectStates } from '../../savepoint/select.ts';
import { withSchema } from '../../savepoint/state-info.ts';
import type { MigrationLog } from '../log.ts';
import type { Step } from '../step.ts';

function applyRule(savepoint: Savepoint, rule: SqlRule, columns: ColumnRules, log: MigrationLog): Savepoint {
  const operator = findOperator(savepoint, rule.operator);
  const named = selectStates(savepoint, rule).map(({ state }) => state);
  // An operator has one key, which each of its timers stores again.
  const inKey = rule.column.startsWith('key.');
  if (!inKey && rule.state === undefined)
    throw new InputError(`The plan must say which state has the column ${rule.column}.`);
  const states = inKey ? operator.states.filter(({ kind }) => isKeyed(kind)) : named;
  if (states.length === 0)
    throw new InputError(`The operator ${operatorLabel(operator)} has no keyed state, so no column ${rule.column}.`);
  const place = { operator: operator.id, state: inKey ? undefined : rule.state, path: rule.column };

  const change = (schema: StateSchema): StateSchema => {
    const { from, to, obstacle, schema: retyped } = columns.retype(schema, rule.column, rule.type);
    if (obstacle) {
      log.block({
        ...place,
        message: `The column ${rule.column} cannot go from ${from} to ${to}: ${obstacle}.`,
        mends: [],
      });
      return schema;
    }
    if (retyped === schema) return schema;
    log.note({
      ...place,
      code: 'column-retyped',
      kind: 'change',
      message: `The column ${rule.column} is declared ${to} in place of ${from}. Its values keep their bytes.`,
    });
    return retyped;
  };

  return rewriteStates(savepoint, ({ id }, { reader, info, schema }) => {
    if (id !== operator.id || !states.some(({ name, kind }) => name === info.name && kind === info.kind))
      return undefined;
    const key = inKey && reader.key ? change({ key: reader.key }).key : undefined;
    return { key, info: withSchema(info, change(schema)) };
  });
}

/** Declares columns wider than they were stored. Only snapshots change: every key keeps its bytes and its key group. */
export const changeColumns: Step = (savepoint, { plan, evolutions }, log) => {
  // Of two rules for one column, the later counts.
  const rules = new Map(
    plan.sql?.map((rule) => [[findOperator(savepoint, rule.operator).id, rule.state, rule.column].join('\0'), rule]),
  );
  return [...rules.values()].reduce((view, rule) => applyRule(view, rule, columnRules(evolutions), log), savepoint);
};
