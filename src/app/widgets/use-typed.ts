import { useEffect, useState } from 'react';

const TYPING_PAUSE_MS = 300;

/** What is in an input, and what was in it when typing last paused. Both follow `applied` when Back changes that. */
export function useTyped(applied = ''): {
  typed: string;
  settled: string;
  type: (text: string) => void;
  settle: () => void;
} {
  const [state, setState] = useState({ applied, typed: applied, settled: applied });
  if (state.applied !== applied)
    setState(applied === state.settled ? { ...state, applied } : { applied, typed: applied, settled: applied });
  const settle = (): void => setState((now) => ({ ...now, settled: now.typed }));
  useEffect(() => {
    const timer = setTimeout(settle, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [state.typed]);
  return { ...state, type: (typed) => setState((now) => ({ ...now, typed })), settle };
}
