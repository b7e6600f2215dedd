import type { Progress } from '../io/progress.ts';
import { toBase64 } from '../io/text.ts';
import { toJson, type Value } from '../model/value.ts';
import { type Connectors, readConnectors } from '../savepoint/connectors/connectors.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { findOperator } from '../savepoint/select.ts';

/** What connectors and coordinators hold: those of one operator, by its uid or id, or of all. */
export function connectors(
  { savepoint, progress }: { readonly savepoint: Savepoint; readonly progress: Progress },
  operator: string | undefined,
): Promise<Connectors> {
  const chosen = operator === undefined ? savepoint.operators : [findOperator(savepoint, operator)];
  return readConnectors(savepoint, chosen, progress);
}

/** What `kafka --json` prints. */
export function connectorsJson(operators: Connectors['operators']): string {
  const withText = operators.map((one) => ({
    ...one,
    others: one.others.map((other) => ({ ...other, bytes: toBase64(other.bytes) })),
  }));
  return toJson({ operators: withText } as unknown as Value);
}
