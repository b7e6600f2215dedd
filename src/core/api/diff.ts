import { compareSavepoints } from '../query/diff/diff.ts';

export { compareSavepoints } from '../query/diff/diff.ts';
