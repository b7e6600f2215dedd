import { browseCalls } from './calls/browse.ts';
import { exportCalls } from './calls/export.ts';
import { openCalls } from './calls/open.ts';
import { queryCalls } from './calls/query.ts';
import { whatIfCalls } from './calls/what-if.ts';
import type { WorkerProgress } from './jobs.ts';

/** All that the page may ask. Each call takes its job first, and otherwise takes and gives plain data. */
export const calls = { ...openCalls, ...browseCalls, ...whatIfCalls, ...queryCalls, ...exportCalls };

type Calls = typeof calls;
export type CallName = keyof Calls;
export type CallArgs<Name extends CallName> = Calls[Name] extends (job: never, ...args: infer Args) => unknown
  ? Args
  : never;
export type CallResult<Name extends CallName> = Awaited<ReturnType<Calls[Name]>>;
export type CallPartial<Name extends CallName> =
  Parameters<Calls[Name]>[0] extends WorkerProgress<infer Partial> ? Partial : never;
