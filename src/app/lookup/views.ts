import { lazy } from 'react';
import type { View } from '../layout/view.ts';

export const lookupViews: readonly View[] = [
  {
    id: 'key',
    label: 'Key',
    scopes: ['savepoint', 'operator', 'state'],
    appliesTo: ({ operator, state }) => (state ? [state] : operator?.states)?.some(({ keyType }) => keyType) ?? true,
    Component: lazy(() => import('./key-view.tsx')),
  },
];
