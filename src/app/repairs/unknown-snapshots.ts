import type { OperatorOverview } from '../../core/api/types.ts';

/** The snapshot classes that keep an operator's states from being read until their layouts are described. */
export function unknownSnapshots({ problems }: OperatorOverview): string[] {
  return [...new Set(problems.flatMap(({ message }) => /snapshot (\S+) is not known/.exec(message)?.[1] ?? []))];
}
