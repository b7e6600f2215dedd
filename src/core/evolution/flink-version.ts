import { InputError } from '../bytes/errors.ts';
import type { Metadata } from '../savepoint/metadata/model.ts';

/** The Flink that will restore. */
export interface FlinkVersion {
  readonly major: 1 | 2;
  readonly minor: number;
}

export function parseFlinkVersion(text: string): FlinkVersion {
  const [, major, minor] = /^([12])\.(\d+)(?:\.\d+)?$/.exec(text.trim()) ?? [];
  if (major === undefined || (major === '1' && (Number(minor) < 18 || Number(minor) > 20))) {
    throw new InputError(`${JSON.stringify(text)} is not a Flink version from 1.18 to 1.20, or 2.0 and later.`);
  }
  return { major: major === '1' ? 1 : 2, minor: Number(minor) };
}

export function versionText({ major, minor }: FlinkVersion): string {
  return `${major}.${minor}`;
}

export function isAtLeast(version: FlinkVersion, major: number, minor: number): boolean {
  return version.major > major || (version.major === major && version.minor >= minor);
}

/** The newest Flink that writes this version of `_metadata`: the target when none is named. */
export function defaultTarget({ version }: Metadata): FlinkVersion {
  return version < 5 ? { major: 1, minor: 20 } : { major: 2, minor: version === 5 ? 0 : version - 4 };
}

/** The newest version of `_metadata` that this Flink is known to read. */
export function newestMetadata(flink: FlinkVersion): number {
  return flink.major === 1 ? 4 : flink.minor === 0 ? 5 : flink.minor <= 2 ? 6 : 7;
}
