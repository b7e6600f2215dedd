import { afterAll } from 'vitest';
import { removeScratch } from './process.ts';

export { comparable } from '../../support/json-lines.ts';
export * from './cli.ts';
export * from './java.ts';
export * from './judge.ts';
export { scratch } from './process.ts';

afterAll(removeScratch);
