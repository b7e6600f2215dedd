import { lazy } from 'react';
import type { View } from '../layout/view.ts';

export const sizeViews: readonly View[] = [
  {
    id: 'size',
    label: 'Size',
    scopes: ['savepoint', 'operator', 'state'],
    appliesTo: ({ operator }) => operator?.states.length !== 0,
    Component: lazy(() => import('./size-view.tsx')),
  },
];
