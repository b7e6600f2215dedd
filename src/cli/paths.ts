import { fileURLToPath } from 'node:url';
import type { Command } from 'commander';
import { InputError } from '../core/api/io.ts';

// One letter before a colon is a drive of Windows.
const SCHEME = /^(file(?=:)|[a-z][a-z\d+.-]+(?=:[/\\]))/i;

/** A path as it is, or that of a `file:` URL. Any other URL would be taken for a folder with a colon in its name. */
export function localPath(given: string): string {
  const scheme = SCHEME.exec(given)?.[0].toLowerCase();
  if (scheme === undefined) return given;
  if (scheme !== 'file')
    throw new InputError(`${given} is not a local path, and ${scheme}: URLs are not supported. Use a local copy.`);
  try {
    // Flink prints its paths without escapes, so `#`, `?` and a lone `%` are parts of a name.
    if (/^file:\//i.test(given)) return fileURLToPath(given.replace(/[#?]|%(?![\da-f]{2})/gi, encodeURIComponent));
  } catch {
    // Said below.
  }
  throw new InputError(`${given} does not name a local file. Write file:// and then an absolute path.`);
}

/** What the help calls a value that is a path. */
const PATH_VALUE = /[<[](path|folder|file|module|after)(\.\.\.)?[>\]]/;

const localPaths = (given: string | string[]): string | string[] =>
  Array.isArray(given) ? given.map(localPath) : localPath(given);

/** Puts each path that a command was given through `localPath`, so that no argument or flag can go without. */
export function localisePaths(command: Command): void {
  command.registeredArguments.forEach((argument, at) => {
    const given = command.processedArgs[at] as string | string[] | undefined;
    if (given !== undefined && PATH_VALUE.test(`<${argument.name()}>`)) command.processedArgs[at] = localPaths(given);
  });
  for (const option of command.options.filter(({ flags }) => PATH_VALUE.test(flags))) {
    const given = command.getOptionValue(option.attributeName()) as string | string[] | undefined;
    if (given !== undefined) command.setOptionValue(option.attributeName(), localPaths(given));
  }
}
