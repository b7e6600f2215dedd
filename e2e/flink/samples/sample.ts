import { createHash } from 'node:crypto';
import { type FlinkVersion, project } from '../support/java.ts';
import type { JobDescription, Run } from '../support/judge.ts';

/** A sample of the web app. Its Java sources are public/samples/ID/old and, if it has new ones to try, ID/new. */
export interface Sample extends Pick<Run, 'job' | 'write' | 'rewrite' | 'format'> {
  id: string;
  title: string;
  description: string;
  /** The view of the app that answers the sample's question, and the operator to show it for. */
  show?: { label: string; view: string; uid?: string };
  writtenBy: FlinkVersion;
  /** The version that is to restore it, if another. */
  flink?: FlinkVersion;
  /** Sources that the job needs and the app does not. */
  scaffolding?: string;
  /** A job whose failure to restore the sample is part of the story. */
  failingProgress?: JobDescription;
}

export const samplePath = (...path: string[]): string => project('../../public/samples', ...path);

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
/** When every sample's job is taken to have stopped. */
export const NOW = Date.UTC(2025, 10, 28, 12);

/** Made-up data that is the same on every run. */
export function dice(seed: string) {
  let throws = 0;
  const below = (limit: number): number =>
    createHash('sha1').update(`${seed}${throws++}`).digest().readUIntBE(0, 6) % limit;
  const pick = <T>(...choices: [T, ...T[]]): T => choices[below(choices.length)] ?? choices[0];
  return { below, pick };
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
