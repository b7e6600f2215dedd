import { project } from './java.ts';
import { type Finished, output, run } from './process.ts';

const CLI = project('../../dist/node/cli.js');

/** Runs the built command line, whatever its exit status. */
export const cli = (...args: string[]): Promise<Finished> => run(process.execPath, [CLI, ...args]);

/** The standard output of the built command line. Throws unless it ends with status 0. */
export const cliOutput = (...args: string[]): Promise<string> => output(process.execPath, [CLI, ...args]);
