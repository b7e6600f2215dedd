import type { ReactNode } from 'react';
import type { PlanStep } from '../../core/api/types.ts';
import { Statements } from './outcomes.tsx';
import type { Statement } from './statements.ts';
import { StepChips } from './steps.tsx';

/** What is said of one field. */
export interface Results {
  readonly flink: readonly Statement[];
  readonly exports: readonly Statement[];
  readonly steps: readonly PlanStep[];
}

/** Stands under the row of its field, in a table of four columns. */
export function ResultRow({ flink, exports, steps }: Results): ReactNode {
  if (flink.length + exports.length + steps.length === 0) return null;
  // A fix is a step of an export, so it stands on that side.
  const [first, ...rest] = exports;
  const mends = [...flink.flatMap((one) => one.mends), ...(first?.mends ?? [])];
  return (
    <tr className="results">
      <td colSpan={4}>
        <dl>
          {flink.length > 0 && (
            <div>
              <dt>Flink</dt>
              <dd>
                <Statements statements={first ? flink.map((one) => ({ ...one, mends: [] })) : flink} />
              </dd>
            </div>
          )}
          {exports.length + steps.length > 0 && (
            <div>
              <dt>Export</dt>
              <dd>
                <Statements statements={first ? [{ ...first, mends }, ...rest] : []} />
                <StepChips steps={steps} />
              </dd>
            </div>
          )}
        </dl>
      </td>
    </tr>
  );
}
