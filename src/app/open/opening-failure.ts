import { setOpening } from './opening.ts';

/** For files that could not be listed or fetched. */
export const showOpeningFailure = (error: Error): void => setOpening({ step: 'failed', error });
