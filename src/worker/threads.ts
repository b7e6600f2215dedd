import type { Thread } from '../core/api/pool/pool.ts';

/** A pool's threads run this worker's own script, which the browser has fetched and compiled, under this name. */
export const HELPER_NAME = 'helper';

export function startThread(): Thread {
  const worker = new Worker(location.href, { type: 'module', name: HELPER_NAME });
  const died = new Promise((resolve) =>
    worker.addEventListener('error', (event) => {
      // Otherwise the page would take it for this worker's own death.
      event.preventDefault();
      resolve(event);
    }),
  );
  return { endpoint: worker, died, stop: () => worker.terminate() };
}
