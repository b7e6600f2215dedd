import type { EntryDetail } from '../../core/query/entry-detail.ts';
import type { EntryRef } from '../../worker/pagers.ts';
import { useCall } from '../client/hooks.ts';
import { isPristine, useDraft } from '../what-if/draft.ts';
import { useVerdict } from '../what-if/verdict.ts';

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
