import { type ComponentType, type ReactNode, startTransition, useEffect, useState } from 'react';

/**
 * A component whose code is loaded when it is first shown. React's own `lazy` would keep the fallback for 300 ms. The
 * first render is a transition, so it does not block the page. A failure to load is thrown to the nearest `Boundary`.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ readonly default: ComponentType<Props> }>,
  fallback?: ReactNode,
): ComponentType<Props> {
  return function OnDemand(props: Props): ReactNode {
    const [{ Loaded, error }, setOutcome] = useState<{ Loaded?: ComponentType<Props>; error?: Error }>({});
    useEffect(() => {
      load().then(
        (module) => startTransition(() => setOutcome({ Loaded: module.default })),
        (thrown: Error) => setOutcome({ error: thrown }),
      );
    }, []);
    if (error) throw error;
    return Loaded ? <Loaded {...props} /> : fallback;
  };
}
