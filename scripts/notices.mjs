// A Vite plugin that ships the licence of every package whose code a build bundles.
// Vite's own `build.license` sees neither a worker's bundle nor the sources of a package's WebAssembly.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** C files in the WebAssembly that we use, whose authors the package's licence does not name. */
const COMPILED_IN = { 'hash-wasm': ['src/crc32.c', 'src/xxhash32.c', 'src/xxhash64.c', 'src/xxhash3.c'] };

const PACKAGE_FILE = /^([^\0]*\/node_modules\/(?:@[^/]+\/)?[^/]+)\/([^?]+)/;
const OPENING_COMMENT = /^\s*(\/\*[\s\S]*?\*\/|(\/\/.*\r?\n)+)/;

function noticeOf([folder, bundled]) {
  const read = (path) => readFileSync(join(folder, path), 'utf8');
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const licences = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  // A package without a licence file may state its terms at the top of each source file.
  const sources = COMPILED_IN[name] ?? (licences.length > 0 ? [] : [...bundled].sort());
  const headers = sources
    .map((path) => OPENING_COMMENT.exec(read(path))?.[0] ?? '')
    .filter((text) => /copyright/i.test(text));
  const texts = new Set([...licences.map(read), ...headers].map((text) => text.trim()));
  if (texts.size === 0) {
    if (!license) throw new Error(`${name} is bundled, and states no licence.`);
    texts.add(`The package holds no licence text. Its terms are at https://spdx.org/licenses/${license}.html`);
    if (author) texts.add(`Its author is ${author.name ?? author}.`);
  }
  return [`== ${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** `collect` goes into the builds of workers, and `write` into the build that they belong to. */
export function notices() {
  const packages = new Map();
  function collect(_, bundle) {
    for (const id of Object.values(bundle).flatMap((file) => file.moduleIds ?? [])) {
      const [, folder, path] = PACKAGE_FILE.exec(id) ?? [];
      if (folder) packages.set(folder, (packages.get(folder) ?? new Set()).add(path));
    }
  }
  function write(options, bundle) {
    collect(options, bundle);
    const parts = [
      'This build of savepoint-explorer holds code of these packages.',
      ...[...packages].map(noticeOf).sort(),
    ];
    this.emitFile({ type: 'asset', fileName: 'THIRD-PARTY-NOTICES.txt', source: `${parts.join('\n\n\n')}\n` });
  }
  return {
    collect: { name: 'collect-notices', generateBundle: collect },
    write: { name: 'write-notices', generateBundle: write },
  };
}
