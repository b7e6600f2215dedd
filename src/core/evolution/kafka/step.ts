import type { Step } from '../step.ts';

export const editKafka: Step = (savepoint) => savepoint;
