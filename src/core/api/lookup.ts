import type { Progress } from '../io/progress.ts';
import type { Selection } from '../model/entry.ts';
import { dumpLines } from '../query/dump.ts';
import { type KeySearch, lookUp as lookUpIn, type Lookup, narrowToKey } from '../query/lookup.ts';
import type { Problem } from '../savepoint/part.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { selectStates } from '../savepoint/select.ts';
import type { Call } from './types.ts';

/** All states, windows and timers of a key as JSON Lines, and how each operator is searched. */
export async function linesOfKey(
  savepoint: Savepoint,
  selection: Selection,
  key: string,
  progress: Progress,
  onProblem: (problem: Problem) => void,
): Promise<{ lines: AsyncIterable<string | Uint8Array>; searches: readonly KeySearch[] }> {
  for (const problem of savepoint.problems) onProblem(problem);
  const { states, searches } = await narrowToKey(savepoint, selectStates(savepoint, selection), key, onProblem);
  return { lines: dumpLines(savepoint, states, progress, onProblem), searches };
}

/** The same, cut to what a page shows. */
export function lookUp(
  { savepoint, progress }: Call<Lookup>,
  key: string,
  operator: string | undefined,
): Promise<Lookup> {
  return lookUpIn(savepoint, selectStates(savepoint, { operator }), key, progress, (soFar) => progress.publish(soFar));
}
