import { InputError } from '../errors.ts';
import type { ByteSource } from '../source.ts';

/** What Finder and Explorer add to folders and archives. */
export function isLitter(path: string): boolean {
  return /(^|\/)(__MACOSX(\/|$)|(\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$)/.test(path);
}

/** The name of an entry among the files: below the archive's own name. Litter has none. */
export function entryName(archive: ByteSource, stored: string): string | undefined {
  const parts = stored.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
  if (parts.includes('..')) throw new InputError(`${archive.name} has an entry that points outside it: ${stored}`);
  const path = parts.join('/');
  return path === '' || isLitter(path) ? undefined : `${archive.name}/${path}`;
}
