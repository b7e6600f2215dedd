import type { ComponentType } from 'react';
import type { Selected } from '../store/selection.ts';

export type Scope = 'savepoint' | 'operator' | 'state';

/** A tab of the middle pane. */
export interface View {
  /** Its name in the URL. */
  readonly id: string;
  readonly label: string;
  /** What must be selected in the tree for the tab to be there. */
  readonly scopes: readonly Scope[];
  /** Narrows that further. */
  readonly appliesTo?: (selected: Selected) => boolean;
  /** Whether the entry pane stands beside it while a state is selected. */
  readonly showsEntry?: boolean;
  /** May be loaded on demand. It fills a flex column, and scrolls by itself. */
  readonly Component: ComponentType<Selected>;
}
