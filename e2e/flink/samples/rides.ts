import { cpSync } from 'node:fs';
import { compileClasses, project, runJava } from '../support/java.ts';
import { jarOf } from '../support/jobs.ts';
import { samplePath } from './sample.ts';

// Unlike the other samples this is a whole job, in two releases. Its own main() writes the savepoint.

export const rides = {
  id: 'new-release',
  title: 'What does the next release break?',
  description: 'The new jar changes a uid, a state’s name and a descriptor’s type. See both jobs as graphs.',
  writtenBy: '1.20',
} as const;

const MAIN_CLASS = 'com.example.rides.RideJob';
/** Three for each ride. */
const PRINTED_LINES = 3000;

const jarPath = (side: 'old' | 'new'): string => samplePath(rides.id, side, `rides-${side === 'old' ? 1 : 2}.0.jar`);

/** Runs one release over all rides, and saves it. */
export function runRides(side: 'old' | 'new', save: string, restore?: string): Promise<string> {
  const args = [MAIN_CLASS, String(PRINTED_LINES), save, ...(restore === undefined ? [] : [restore])];
  return runJava(rides.writtenBy, 'release.Run', args, { classpath: [jarPath(side)] });
}

export async function writeRides(save: string): Promise<void> {
  for (const side of ['old', 'new'] as const) {
    const sources = ['common', side].map((folder) => project('samples/rides', folder));
    cpSync(await jarOf(await compileClasses(rides.writtenBy, ...sources), '--main-class', MAIN_CLASS), jarPath(side));
  }
  await runRides('old', save);
}
