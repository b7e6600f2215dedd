import type { GraphRow } from '../../core/api/types.ts';
import type { Verdict } from '../draft/verdict.ts';
import { exportStatements, flinkStatements, type Statement } from '../what-if/statements.ts';

/** What is left to say once the plan is applied: the export's word on a state or an operator, and otherwise Flink's. */
function standing(verdict: Verdict, rows: readonly GraphRow[]): Statement[] {
  const own = flinkStatements(verdict).filter(({ tone }) => tone !== 'good');
  if (!verdict.hasSteps) return own;
  // A loss gets its fixes from the trial of the export. Until that has run, Flink's word has them.
  const exported = exportStatements(verdict).filter(({ loss }) => verdict.exported || !loss);
  const placeOf = ({ operator, state }: Statement): string => JSON.stringify([operator, state]);
  // A step that gives an operator a uid that the new job lacks has mended nothing.
  const unclaimed = new Set(rows.flatMap(({ pairing, stored }) => (pairing === 'unclaimed' ? [stored!.id] : [])));
  const told = new Set(
    exported.filter(({ tone, operator }) => tone !== 'good' || !unclaimed.has(operator!)).map(placeOf),
  );
  const isMended = ({ tone }: Statement): boolean => tone === 'bad' && verdict.exported?.restores === true;
  return [...own.filter((one) => !told.has(placeOf(one)) && !isMended(one)), ...exported];
}

/** The statements of each row, and those of the whole job. */
export function placeStatements(
  verdict: Verdict,
  rows: readonly GraphRow[],
): { readonly byRow: readonly Statement[][]; readonly general: readonly Statement[] } {
  const rowOf = new Map(rows.flatMap(({ stored }, row) => (stored ? [[stored.id, row] as const] : [])));
  const byRow = rows.map((): Statement[] => []);
  const general: Statement[] = [];
  for (const statement of standing(verdict, rows)) {
    const row = rowOf.get(statement.operator ?? '');
    (row === undefined ? general : byRow[row]!).push(statement);
  }
  return { byRow, general };
}
