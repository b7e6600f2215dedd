export { openSavepoint } from './savepoint/savepoint.ts';
