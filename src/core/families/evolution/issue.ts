import type { FindingCode } from '../../plan/codes.ts';
import type { Backend, Failure, Finding, Fix, LossMark, Offenders } from '../../plan/finding.ts';

/** What Flink is doing when it meets a fault. When that is depends on the backend. */
export type Stage =
  /** Reading a stored snapshot and making its serializer. */
  | 'load'
  /** Handing a restored value to the job's code. */
  | 'use'
  /** Comparing the snapshots. */
  | 'compare'
  /** Reading a value with the stored serializer into the new classes. */
  | 'read'
  /** Writing a value of the new classes with the stored serializer. */
  | 'write';

/** A finding within a type, before it has a state and a backend. */
export interface Issue {
  readonly code: FindingCode;
  readonly path: string;
  readonly message: string;
  readonly severity: Finding['severity'];
  readonly stage?: Stage | undefined;
  readonly exception?: string | undefined;
  /** For a refusal: what is thrown first by a backend that reads the values before it compares. */
  readonly whenRead?: { readonly exception?: string } | undefined;
  readonly mends?: readonly Fix[] | undefined;
  readonly offenders?: Offenders | undefined;
  readonly loss?: LossMark | undefined;
}

export const MIGRATION_EXCEPTION = 'StateMigrationException';

export const under = (path: string, name: string | undefined): string => [path, name].filter(Boolean).join('.');

export const onBoth = (failure: Failure): Record<Backend, Failure> => ({ heap: failure, rocksdb: failure });

type Details = Partial<Omit<Finding, 'code' | 'message' | 'severity' | 'fails'>>;

export function failure(code: FindingCode, message: string, fails: Finding['fails'], details: Details = {}): Finding {
  return { code, severity: 'failure', message, fails, mends: [], ...details };
}

export function doubt(code: FindingCode, message: string, details: Details = {}): Finding {
  return { code, severity: 'doubt', message, mends: [], ...details };
}

export function warning(code: FindingCode, message: string, details: Details = {}): Finding {
  return { code, severity: 'warning', message, mends: [], ...details };
}
