import { lazy } from 'react';
import type { OperatorOverview } from '../../core/query/overview.ts';
import type { View } from '../layout/view.ts';
import { unknownSnapshots } from './unknown-snapshots.ts';

const CONNECTOR_STATE = /^(SourceReaderState|topic-partition-offset-states|bucket-states|.*_raw_states|state)$/;

const mayBeConnector = ({ coordinatorSize, states }: OperatorOverview): boolean =>
  coordinatorSize !== undefined ||
  states.some(({ name, kind }) => (kind === 'operator-list' || kind === 'union') && CONNECTOR_STATE.test(name));

export const repairViews: readonly View[] = [
  {
    id: 'connector',
    label: 'Connector',
    scopes: ['operator', 'state'],
    appliesTo: ({ operator }) => mayBeConnector(operator!),
    Component: lazy(() => import('../connector/connector-view.tsx')),
  },
  {
    id: 'layout',
    label: 'Layout',
    scopes: ['operator', 'state'],
    appliesTo: ({ operator, state }) => (state ? state.family === 'custom' : unknownSnapshots(operator!).length > 0),
    Component: lazy(() => import('./layout-view.tsx')),
  },
  {
    id: 'plan',
    label: 'Plan',
    scopes: ['savepoint', 'operator', 'state'],
    Component: lazy(() => import('./plan-view.tsx')),
  },
];
