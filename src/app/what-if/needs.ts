import type { Need, Plan } from '../../core/plan/schema.ts';
import type { Draft } from '../../worker/calls/what-if.ts';
import { useSavepoint } from '../store/savepoint.ts';

function given({ classes, newSavepoint }: Draft): Need[] {
  const files: Readonly<Record<Need, readonly unknown[] | undefined>> = {
    classes,
    'old-classes': useSavepoint.getState().open?.source.classes,
    'new-savepoint': newSavepoint,
  };
  return (Object.keys(files) as Need[]).filter((need) => files[need]?.length);
}

/** What the plan was made with, and the page does not have. */
export const unmetNeeds = (draft: Draft): Need[] =>
  draft.plan.needs?.filter((need) => !given(draft).includes(need)) ?? [];

/** The plan as it is saved. It cannot hold the files that it was made with, so it says that it needs them. */
export function planWithNeeds(draft: Draft): Plan {
  const { version, needs: _asked, ...rules } = draft.plan;
  const needs = [...given(draft), ...unmetNeeds(draft)];
  return needs.length > 0 ? { version, needs, ...rules } : draft.plan;
}
