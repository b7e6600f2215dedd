import type { Step } from '../step.ts';

export const changeColumns: Step = (savepoint) => savepoint;
