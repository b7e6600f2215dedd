import { plannedId } from '../job/matching.ts';
import { operatorCalled, operatorLabel } from '../model/operator-id.ts';
import type { Finding, Fix } from '../plan/finding.ts';
import { operatorRule, stateRule } from '../plan/rules.ts';
import type { Plan } from '../plan/schema.ts';
import type { Operator, Savepoint } from '../savepoint/savepoint.ts';

/** What is found in an export's result goes by the new uids and state names. A plan's rules go by the stored ones. */
export function inStoredNames({ operators }: Savepoint, plan: Plan, findings: readonly Finding[]): Finding[] {
  const kept = operators.filter((operator) => operatorRule(plan, operator).drop !== true);
  const byNewId = new Map(kept.map((operator) => [plannedId(plan, operator), operator]));
  const stored = (uidOrId: string): Operator | undefined => byNewId.get(operatorCalled(uidOrId).id);
  const operatorName = (name: string): string => {
    const operator = stored(name);
    return operator && operator.id !== operatorCalled(name).id ? operatorLabel(operator) : name;
  };
  const stateName = (operator: Operator | undefined, name: string): string =>
    operator?.states.find((state) => stateRule(plan, operator, state.name).to === name)?.name ?? name;
  const fixOf = ({ patch: { operators: ofOperators, states, ...patch }, ...fix }: Fix): Fix => ({
    ...fix,
    patch: {
      ...patch,
      ...(ofOperators && { operators: ofOperators.map((rule) => ({ ...rule, from: operatorName(rule.from) })) }),
      ...(states && {
        states: states.map((rule) => ({
          ...rule,
          operator: operatorName(rule.operator),
          state: stateName(stored(rule.operator), rule.state),
        })),
      }),
    },
  });
  return findings.map((finding) => {
    const operator = finding.operator === undefined ? undefined : stored(finding.operator);
    if (!operator) return finding;
    const state = finding.state === undefined ? {} : { state: stateName(operator, finding.state) };
    return { ...finding, operator: operator.id, ...state, mends: finding.mends.map(fixOf) };
  });
}
