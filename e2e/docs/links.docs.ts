import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../package/support.ts';
import { CODE_BLOCK, filesIn, read } from './markdown.ts';

const MANUAL = filesIn('docs', /\.md$/);
const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...MANUAL, ...filesIn('e2e', /README\.md$/)];

const prose = (page: string) => read(page).replace(CODE_BLOCK, '');

const anchorsOf = (page: string) =>
  Array.from(prose(page).matchAll(/^#+ (.*)$/gm), ([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page: string) =>
  Array.from(prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g), ([, path, anchor]) => ({
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));

const isMissing = (path: string) => !existsSync(join(PROJECT, path));

test.each(PAGES)('the links of %s resolve', (page) => {
  const broken = linksOf(page).filter(
    ({ target, anchor }) => isMissing(target) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  expect(linksOf('README.md').map(({ target }) => target)).toEqual(expect.arrayContaining(MANUAL));
});

test('the pages that code names exist', () => {
  const code = ['src', 'scripts', 'examples', 'e2e'].flatMap((folder) => filesIn(folder, /\.(tsx?|mjs)$/));
  const named = code.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  expect(named).not.toHaveLength(0);
  expect(named.filter(isMissing)).toEqual([]);
});
