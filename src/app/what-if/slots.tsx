import { lazy, type ReactNode, Suspense } from 'react';
import type { Blocker } from '../../core/evolution/report.ts';
import type { EntryDetail } from '../../core/query/entry-detail.ts';
import type { EntryRef } from '../../worker/pagers.ts';
import { useCall } from '../client/hooks.ts';
import type { View } from '../layout/view.ts';
import { repairViews } from '../repairs/slots.tsx';
import type { Selected } from '../store/selection.ts';
import { AnswerIcon } from './answer-icon.tsx';
import { isPristine, useDraft } from './draft.ts';
import { keepDrafts } from './kept-draft.ts';
import { answerOf, isIn, reportsOf, useVerdict } from './verdict.ts';

// Where drafted changes show in the rest of the page.

export { useDraft } from './draft.ts';
export { takeDroppedFiles } from './given-files.ts';
export { TopBarVerdict } from './top-bar-verdict.tsx';

keepDrafts();

const Mends = lazy(async () => ({ default: (await import('./mends.tsx')).Mends }));

export const whatIfViews: readonly View[] = [
  {
    id: 'what-if',
    label: 'What if',
    scopes: ['savepoint', 'operator'],
    Component: lazy(() => import('./report-view.tsx')),
  },
  {
    id: 'what-if',
    label: 'What if',
    scopes: ['state'],
    showsEntry: true,
    Component: lazy(() => import('./state-view.tsx')),
  },
  ...repairViews,
];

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

export interface MigratedEntry {
  readonly detail?: EntryDetail | undefined;
  /** Why there is no detail: the entry is deleted, or cannot be converted. */
  readonly note?: string | undefined;
}

/** The entry as an export would write it. Nothing, where the draft leaves its state alone. */
export function useMigratedEntry(entry: EntryRef, items: number): MigratedEntry | undefined {
  const draft = useDraft();
  const isJudged = useVerdict(({ error }) => !error);
  const enabled = isJudged && !isPristine(draft);
  const { data, error } = useCall('migratedEntry', [draft, entry, items], { enabled, keepPrevious: true });
  if (!enabled) return undefined;
  return error ? { note: `It cannot be previewed. ${error.message}` } : (data ?? undefined);
}

/** In the export dialog, beside a decision that it needs. */
export function BlockerMends({ blocker }: { readonly blocker: Blocker }): ReactNode {
  return (
    <Suspense>
      <Mends of={blocker} />
    </Suspense>
  );
}
