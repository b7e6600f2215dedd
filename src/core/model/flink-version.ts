import { InputError } from '../io/errors.ts';

/** The Flink that will restore. */
export interface FlinkVersion {
  readonly major: 1 | 2;
  readonly minor: number;
}

/** The versions whose behaviour was measured. */
export const KNOWN_VERSIONS = ['1.18', '1.19', '1.20', '2.0', '2.1', '2.2', '2.3'] as const;

const NEWEST: FlinkVersion = { major: 2, minor: 3 };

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
export function defaultTarget({ version }: { readonly version: number }): FlinkVersion {
  return version < 5 ? { major: 1, minor: 20 } : version === 5 ? { major: 2, minor: 0 } : NEWEST;
}

/** The newest version of `_metadata` that this Flink is known to read. */
export function newestMetadata(flink: FlinkVersion): number {
  return flink.major === 1 ? 4 : flink.minor === 0 ? 5 : 6;
}

/** Why nothing is certain of this version, if it is newer than those that are known. */
export function whyUnknown(flink: FlinkVersion): string | undefined {
  if (isAtLeast(NEWEST, flink.major, flink.minor)) return undefined;
  return `Flink ${versionText(flink)} is newer than the versions that are known. What is said here holds for Flink ${versionText(NEWEST)}.`;
}
