import type { ReactNode } from 'react';
import type { Blocker } from '../../core/evolution/report.ts';
import type { EntryDetail } from '../../core/query/entry-detail.ts';
import type { Draft } from '../../worker/calls/what-if.ts';
import type { EntryRef } from '../../worker/pagers.ts';
import type { PickedFile } from '../../worker/picked-file.ts';
import type { View } from '../layout/view.ts';
import type { Selected } from '../store/selection.ts';

// Where drafted changes show in the rest of the page.

export const whatIfViews: readonly View[] = [];

/** In the top bar, before Export. */
export function TopBarVerdict(): ReactNode {
  return null;
}

/** At the end of a row of the tree. For an operator's row, `state` is absent. */
export function TreeBadge(_row: Selected): ReactNode {
  return null;
}

export interface MigratedEntry {
  readonly detail?: EntryDetail | undefined;
  /** Why there is no detail: the entry is deleted, or cannot be converted. */
  readonly note?: string | undefined;
}

/** The entry as an export would write it. Nothing, where the draft leaves its state alone. */
export function useMigratedEntry(_entry: EntryRef, _items: number): MigratedEntry | undefined {
  return undefined;
}

const NO_CHANGES: Draft = { plan: { version: 1 } };

/** What Export applies. */
export function useDraft(): Draft {
  return NO_CHANGES;
}

/** In the export dialog, beside a decision that it needs. */
export function BlockerMends(_props: { readonly blocker: Blocker }): ReactNode {
  return null;
}

/** Offered the files that are dropped on an open savepoint and hold no `_metadata`. Says whether it took them. */
export function takeDroppedFiles(_files: readonly PickedFile[]): boolean {
  return false;
}
