import { type Backend, type Finding, MOMENTS, type Outcome } from '../plan/finding.ts';

/** The first failure that the backend meets. Of two at one moment, one that throws comes before one that misreads. */
export function outcomeOn(backend: Backend, findings: readonly Finding[]): Outcome {
  const failures = findings.flatMap(({ fails }) => fails?.[backend] ?? []);
  const order = ({ failsAt, exception }: (typeof failures)[number]): number =>
    2 * MOMENTS.indexOf(failsAt) + (exception ? 0 : 1);
  const [first] = failures.sort((left, right) => order(left) - order(right));
  if (first) return { restores: false, ...first };
  return { restores: findings.some(({ severity }) => severity === 'doubt') ? null : true };
}

/** False if any is, else null if any is. */
export function allRestore(answers: readonly (boolean | null)[]): boolean | null {
  return answers.includes(false) ? false : answers.includes(null) ? null : true;
}

export function restoresOn(backends: readonly Backend[], findings: readonly Finding[]): boolean | null {
  return allRestore(backends.map((backend) => outcomeOn(backend, findings).restores));
}
