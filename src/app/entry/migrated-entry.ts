import type { EntryDetail } from '../../core/query/entry-detail.ts';
import type { EntryRef } from '../../worker/pagers.ts';
import { useCall } from '../client/hooks.ts';
import { isPristine, useDraft } from '../what-if/draft.ts';
import { useVerdict } from '../what-if/verdict.ts';

export interface MigratedEntry {
  readonly detail?: EntryDetail | undefined;
  /** Why there is no detail: the entry is deleted, or cannot be converted. */
  readonly note?: string | undefined;
  /** It is that of another entry or an earlier draft, while the present one is on its way. */
  readonly isStale?: boolean;
}

/** The entry as an export would write it. Nothing, where the draft leaves its state alone. */
export function useMigratedEntry(entry: EntryRef, items: number): MigratedEntry | undefined {
  const draft = useDraft();
  const isJudged = useVerdict(({ error }) => !error);
  const enabled = isJudged && !isPristine(draft);
  const { data, error, isPlaceholderData } = useCall('migratedEntry', [draft, entry, items], {
    enabled,
    keepPrevious: true,
  });
  if (!enabled) return undefined;
  if (error) return { note: `It cannot be previewed. ${error.message}` };
  return data ? { ...data, isStale: isPlaceholderData } : undefined;
}
