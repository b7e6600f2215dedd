/**
 * Thrown by synchronous code that needs something not loaded yet, such as a class in a jar that only a value names.
 * It is no `ExplorerError`, so code that handles bad input lets it pass.
 */
export class Pending extends Error {
  constructor(readonly loaded: Promise<unknown>) {
    super('Something is still loading: call this through `settle`.');
  }
}

/** Runs `work` until it needs nothing more. It must be safe to repeat from its start. */
export async function settle<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      await error.loaded;
    }
  }
}
