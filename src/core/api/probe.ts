// What the command line needs to ask real Flink about a job.

export { readClassFile } from '../java/compiled/class-file.ts';
export { isGiven } from '../java/compiled/read.ts';
export { joinDeclarations, parseProbed } from '../job/probed.ts';
export { readJob } from '../job/read-job.ts';
export { type FlinkVersion, parseFlinkVersion, versionText } from '../model/flink-version.ts';
export type { JobDeclaration, JobLaunch } from '../model/job-declaration.ts';
export type { SnapshotRegistry } from '../families/shared/registry.ts';
