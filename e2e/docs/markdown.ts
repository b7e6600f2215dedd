import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from '../package/support.ts';

export const read = (path: string) => readFileSync(join(PROJECT, path), 'utf8');

/** The files below a folder whose paths match, by their paths in the project. */
export const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(join(PROJECT, folder), { recursive: true, encoding: 'utf8' })
    .map((path) => join(folder, path))
    .filter((path) => pattern.test(path));

export const CODE_BLOCK = /^```(\w*)\n([\s\S]*?)^```$/gm;
