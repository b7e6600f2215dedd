import { lazy } from 'react';
import type { View } from '../layout/view.ts';

export const compareViews: readonly View[] = [
  { id: 'compare', label: 'Compare', scopes: ['savepoint'], Component: lazy(() => import('./compare-view.tsx')) },
];
