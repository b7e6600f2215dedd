import type { ReactNode } from 'react';
import type { Selected } from '../store/selection.ts';

/** Beside the name of the selected operator or state, above the tabs. */
export function RepairActions(_selected: Selected): ReactNode {
  return null;
}
