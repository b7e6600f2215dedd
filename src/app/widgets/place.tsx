import type { ReactNode } from 'react';
import { placeText } from '../../core/api/amounts.ts';
import type { StateLocation } from '../../core/api/types.ts';
import { useOperatorName, useOverview } from '../store/savepoint.ts';
import { navigate, type Selected } from '../store/selection.ts';
import { Button } from './button.tsx';
import { stateLabel } from './labels.tsx';

/** The operator and state of a place, where the savepoint has them, and its text: `customers › profile › age`. */
export function usePlace({ operator: id, state: name, path }: StateLocation): Selected & { readonly text: string } {
  const nameOf = useOperatorName();
  const operator = useOverview().operators.find((one) => one.id === id);
  const state = operator?.states.find((one) => one.name === name);
  const text = placeText(
    { operator: operator ? nameOf(operator) : id, state: state ? stateLabel(state) : name, path },
    'short',
  );
  return { operator, state, text };
}

/** Leads to where the place is edited. */
export function PlaceLink(place: StateLocation): ReactNode {
  const { operator, state, text } = usePlace(place);
  if (!operator) return text;
  return (
    <Button
      variant="link"
      onClick={() => navigate({ operator: operator.id, state: state?.name, kind: state?.kind, view: 'what-if' })}
    >
      {text}
    </Button>
  );
}
