import { allRestore, outcomeOn, restoresOn } from '../check/outcome.ts';
import type { ExportReport, Report } from '../check/report.ts';
import { changedColumns } from '../check/sql-columns.ts';
import { consequences, offendersText, relevant } from '../check/wording.ts';
import type { ColumnChange } from '../families/evolution/columns.ts';
import { InputError } from '../io/errors.ts';
import type { Migration } from '../migrate/planning.ts';
import { toJson, type Value } from '../model/value.ts';
import type { Blocker, Effect, Finding, Fix } from '../plan/finding.ts';
import { holdsPatch } from '../plan/merge.ts';
import type { Plan } from '../plan/schema.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { selectStates } from '../savepoint/select.ts';

/** A SQL column as the new job declares it. A plan holds only the changes that an export can make. */
export interface DraftColumn extends ColumnChange {
  readonly operator: string;
  readonly state: string;
}

/** A finding, with the lines that say when it fails and for which keys. */
export interface Note extends Finding {
  readonly details: readonly string[];
}

/** All that the page shows of a draft. Mends that the plan already holds are left out. */
export interface Assessment {
  /** What Flink does by itself. */
  readonly report: Report;
  readonly notes: readonly Note[];
  /** What the snapshots tell of an export. */
  readonly blockers: readonly Blocker[];
  readonly effects: readonly Effect[];
  /** Why the plan cannot be run at all. */
  readonly planError: string | undefined;
}

/** What a draft shows beyond its new job. */
export function draftFindings(savepoint: Savepoint, columns: readonly DraftColumn[]): Finding[] {
  return columns.flatMap((change) => {
    const { operator, state } = selectStates(savepoint, { operator: change.operator, state: change.state })[0]!;
    return changedColumns(operator, state, [change]).map((found) => ({
      ...found,
      operator: operator.id,
      state: state.name,
    }));
  });
}

function withFindings(report: Report, findings: readonly Finding[]): Report {
  if (findings.length === 0) return report;
  const general = findings.filter(({ state }) => state === undefined);
  const states = report.states.map((state) => {
    const isTold = ({ path }: Finding): boolean => state.problems.some((problem) => problem.path === path);
    const own = findings.filter((one) => one.operator === state.operator && one.state === state.state && !isTold(one));
    const all = [...own, ...general];
    const outcome = (backend: 'heap' | 'rocksdb'): (typeof state.outcomes)['heap'] =>
      state.outcomes[backend].restores === false || all.length === 0
        ? state.outcomes[backend]
        : outcomeOn(backend, all);
    return {
      ...state,
      verdict: own.some(({ severity }) => severity === 'failure') ? ('incompatible' as const) : state.verdict,
      problems: [...state.problems, ...own],
      outcomes: { heap: outcome('heap'), rocksdb: outcome('rocksdb') },
      restores: allRestore([state.restores, restoresOn(report.backends, all)]),
    };
  });
  const restores = allRestore([report.byItself, restoresOn(report.backends, findings)]);
  return { ...report, restores, byItself: restores, states, problems: [...report.problems, ...general] };
}

const isApplied = ({ operators }: Savepoint, plan: Plan, { patch, asks }: Fix): boolean =>
  holdsPatch(plan, patch, operators, asks);

/** The draft's own findings that no step of the plan mends. */
export function unfixed(savepoint: Savepoint, plan: Plan, findings: readonly Finding[]): Finding[] {
  return findings.filter(({ mends }) => !mends.some((fix) => isApplied(savepoint, plan, fix)));
}

export function withDraftFindings(
  savepoint: Savepoint,
  plan: Plan,
  exported: ExportReport,
  findings: readonly Finding[],
): ExportReport {
  const left = unfixed(savepoint, plan, findings);
  const blockers = [...exported.blockers, ...left.filter(({ severity }) => severity === 'failure')];
  const doubts = [...exported.doubts, ...left.filter(({ severity }) => severity === 'doubt')];
  return { ...exported, blockers, doubts, restores: allRestore([exported.restores, restoresOn(['heap'], left)]) };
}

export function assess(
  savepoint: Savepoint,
  plan: Plan,
  checked: Report,
  findings: readonly Finding[],
  migration: Migration | InputError,
): Assessment {
  const whole = withFindings(checked, findings);
  // A class that many states hold brings the same mends in each.
  const applied = new Map<string, boolean>();
  const isOpen = (fix: Fix): boolean => {
    const id = toJson([fix.patch as Value, fix.asks ?? null]);
    if (!applied.has(id)) applied.set(id, isApplied(savepoint, plan, fix));
    return !applied.get(id);
  };
  const open = <Item extends { readonly mends: readonly Fix[] }>(item: Item): Item => ({
    ...item,
    mends: item.mends.filter(isOpen),
  });
  const report = { ...whole, states: whole.states.map((state) => ({ ...state, fields: state.fields.map(open) })) };
  const notes = [report, ...report.states]
    .flatMap((part) => relevant(part, report.backends))
    .map((finding) => ({
      ...open(finding),
      details: [
        ...consequences(finding, report.backends),
        ...(finding.offenders ? [offendersText(finding.offenders)] : []),
      ],
    }));
  const { blockers = [], countedEffects = [] } = migration instanceof InputError ? {} : migration.log;
  const refused = unfixed(savepoint, plan, findings).filter(({ severity }) => severity === 'failure');
  return {
    report,
    notes,
    blockers: [...blockers, ...refused].map(open),
    effects: countedEffects.map(({ count: _previewed, ...effect }) => effect),
    planError: migration instanceof InputError ? migration.message : undefined,
  };
}
