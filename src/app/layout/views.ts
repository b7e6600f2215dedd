import { compareViews } from '../compare/views.ts';
import { FilesView } from '../files/files-view.tsx';
import { lookupViews } from '../lookup/views.ts';
import { OperatorView } from '../overview/operator-view.tsx';
import { SavepointView } from '../overview/savepoint-view.tsx';
import { SerializerView } from '../serializer/serializer-view.tsx';
import { sizeViews } from '../sizes/views.ts';
import { type Selected, useSelection } from '../store/selection.ts';
import { ValuesView } from '../values/values-view.tsx';
import { whatIfViews } from '../what-if/views.ts';
import type { View } from './view.ts';

/** In the order of their tabs. The first that applies is the default. */
const VIEWS: readonly View[] = [
  { id: 'overview', label: 'Overview', scopes: ['savepoint'], Component: SavepointView },
  { id: 'overview', label: 'Overview', scopes: ['operator'], Component: OperatorView },
  { id: 'values', label: 'Values', scopes: ['state'], showsEntry: true, Component: ValuesView },
  { id: 'serializer', label: 'Serializer', scopes: ['state'], Component: SerializerView },
  ...whatIfViews,
  ...sizeViews,
  ...lookupViews,
  ...compareViews,
  { id: 'files', label: 'Files', scopes: ['savepoint'], Component: FilesView },
];

export function useViews(selected: Selected): { readonly views: readonly View[]; readonly current: View } {
  const id = useSelection(({ view }) => view);
  const scope = selected.state ? 'state' : selected.operator ? 'operator' : 'savepoint';
  const views = VIEWS.filter(({ scopes, appliesTo }) => scopes.includes(scope) && (appliesTo?.(selected) ?? true));
  return { views, current: views.find((view) => view.id === id) ?? views[0]! };
}
