import { type CompareOptions, compareSavepoints, type Diff } from '../query/diff/diff.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import type { Call } from './types.ts';

export { compareSavepoints };

export interface OtherSide extends Pick<CompareOptions, 'pairs'> {
  readonly otherIsBefore: boolean;
}

const SAMPLES = 10;

/** Compares the open savepoint with another, and shows the result as it fills. */
export function compareWith(
  { savepoint, progress }: Call<Diff>,
  other: Savepoint,
  { otherIsBefore, pairs }: OtherSide,
): Promise<Diff> {
  const [before, after] = otherIsBefore ? [other, savepoint] : [savepoint, other];
  const onStart = (soFar: () => Diff): void => progress.publish(soFar);
  return compareSavepoints(before, after, { progress, pairs, samples: SAMPLES, onStart });
}
