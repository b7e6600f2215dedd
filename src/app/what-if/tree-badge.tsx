import type { ReactNode } from 'react';
import type { Selected } from '../store/selection.ts';
import { AnswerIcon } from './answer-icon.tsx';
import { isPristine, useDraft } from './draft.ts';
import { answerOf, isIn, reportsOf, useVerdict } from './verdict.ts';

/** At the end of a row of the tree. For an operator's row, `state` is absent. */
export function TreeBadge({ operator, state }: Selected): ReactNode {
  const verdict = useVerdict();
  const isUntouched = isPristine(useDraft());
  if (!operator || !verdict.assessment) return null;
  const within = state ? isIn(state) : (place: { operator?: string | undefined }) => place.operator === operator.id;
  // A state's badge does not flicker between two keystrokes. The top bar says that it is being checked.
  const answer = answerOf({ ...verdict, isStale: false }, reportsOf(verdict, operator.id, state), within);
  const isQuiet = answer.tone === 'good' || answer.tone === undefined;
  if ((isUntouched || !state) && isQuiet) return null;
  return <AnswerIcon alone answer={answer} />;
}
