import type { View } from '../layout/view.ts';

export const sizeViews: readonly View[] = [];
