import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { formatCount } from './format.ts';

/** The first items of a list that may have thousands, and the button that shows more of them. */
export function useFirst<Item>(items: readonly Item[], atFirst = 100): readonly [readonly Item[], ReactNode] {
  const [limit, setLimit] = useState(atFirst);
  const more = items.length > limit && (
    <div>
      <Button onClick={() => setLimit(limit * 4)}>Show more of the {formatCount(items.length)}</Button>
    </div>
  );
  return [items.slice(0, limit), more];
}
