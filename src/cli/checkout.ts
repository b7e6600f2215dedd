import { existsSync, readdirSync } from 'node:fs';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** What a build writes or fetches is in no pull request. */
const isBuilt = (folder: string, name: string): boolean =>
  name.startsWith('.') ||
  name === 'node_modules' ||
  (['target', 'build'].includes(name) &&
    ['pom.xml', 'build.gradle', 'build.gradle.kts', 'build.sbt'].some((build) => existsSync(join(folder, build))));

function* filesBelow(folder: string): Generator<string> {
  let entries;
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that cannot be listed costs an annotation its file, and must not cost the check its answer.
    return;
  }
  for (const entry of entries) {
    if (entry.isFile()) yield join(folder, entry.name);
    else if (entry.isDirectory() && !isBuilt(folder, entry.name)) yield* filesBelow(join(folder, entry.name));
  }
}

/**
 * Finds a source, named from its source root or as it was given, and names it from the checkout's root. Of namesakes
 * it takes the one in the module of `built`, the job's jar, and none if that leaves a choice.
 */
export function sourceFinder(root: string, built: string): (file: string) => string | undefined {
  const partsOf = (path: string): string[] => relative(root, resolve(path)).split(sep);
  const near = partsOf(built);
  let byName: Map<string, string[][]> | undefined;
  return (file) => {
    const given = partsOf(file);
    if (existsSync(file)) return given[0] === '..' || isAbsolute(given[0]!) ? undefined : given.join('/');
    if (!byName) {
      byName = new Map();
      for (const path of filesBelow(root)) {
        if (!byName.has(basename(path))) byName.set(basename(path), []);
        byName.get(basename(path))!.push(partsOf(path));
      }
    }
    const namesakes = byName.get(basename(file)) ?? [];
    const inPackage = namesakes.filter((parts) => `/${parts.join('/')}`.endsWith(`/${file}`));
    // Kotlin and Scala need not lie in the folders of their packages.
    const found = inPackage.length > 0 || file.endsWith('.java') ? inPackage : namesakes;
    const rank = (parts: string[]): number =>
      2 * parts.findIndex((part, at) => part !== near[at]) + Number(!parts.join('/').includes('src/test/'));
    const [best, rival] = found.toSorted((left, right) => rank(right) - rank(left));
    return best && !(rival && rank(rival) === rank(best)) ? best.join('/') : undefined;
  };
}
