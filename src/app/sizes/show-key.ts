import type { StateRef } from '../../core/query/overview.ts';
import type { LargeKey } from '../../core/query/sizes/largest-keys.ts';
import { showEntries } from '../filter/row-filter.ts';

/** A key that is not decoded cannot be looked up, so its key group is shown. */
export function showKey(state: StateRef, { text, keyGroup }: LargeKey): void {
  showEntries(state, text === undefined ? { keyGroups: { first: keyGroup, count: 1 } } : { key: text });
}
