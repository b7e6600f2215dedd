import { lazy } from 'react';
import type { View } from '../layout/view.ts';
import { repairViews } from '../repairs/views.ts';

export const whatIfViews: readonly View[] = [
  {
    id: 'what-if',
    label: 'What if',
    scopes: ['savepoint', 'operator'],
    Component: lazy(() => import('./report-view.tsx')),
  },
  {
    id: 'what-if',
    label: 'What if',
    scopes: ['state'],
    showsEntry: true,
    Component: lazy(() => import('./state-view.tsx')),
  },
  ...repairViews,
];
