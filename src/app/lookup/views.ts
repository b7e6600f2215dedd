import type { View } from '../layout/view.ts';

export const lookupViews: readonly View[] = [];
