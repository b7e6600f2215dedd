import type { View } from '../layout/view.ts';

export const compareViews: readonly View[] = [];
