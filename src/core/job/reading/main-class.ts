import { type CompiledClass, has } from '../../java/evaluation/compiled-class.ts';
import { isLibrary } from '../../java/evaluation/platform/platform.ts';
import { definitionsOf } from '../../java/library.ts';
import type { ClassLibrary } from '../../java/model.ts';
import type { Gap } from '../../model/job-declaration.ts';
import { ENVIRONMENTS } from '../read-job.ts';
import { isFlinkClass } from './flink-objects.ts';

export const MAIN_DESCRIPTOR = '([Ljava/lang/String;)V';

/** The classes through which a job is put together. */

/** Mirrors PackagedProgram, which prefers its own attribute. */
function fromManifest(library: ClassLibrary): string | undefined {
  const text = new TextDecoder().decode(library.resource('META-INF/MANIFEST.MF'));
  const [main = ''] = text.replaceAll(/(\r\n|\r|\n) /g, '').split(/\r?\n\r?\n/);
  return (/^program-class: *(\S+)/im.exec(main) ?? /^Main-Class: *(\S+)/im.exec(main))?.[1]?.replaceAll('/', '.');
}

const hasMain = ({ methods }: CompiledClass): boolean =>
  methods.some(
    ({ name, descriptor, flags }) => name === 'main' && descriptor === MAIN_DESCRIPTOR && has(flags, 'static'),
  );

const namesEnvironment = ({ pool }: CompiledClass): boolean =>
  pool.classNames().some((name) => name.startsWith('org.apache.flink.') && ENVIRONMENTS.test(name));

const isBundled = (name: string): boolean =>
  isFlinkClass(name) ||
  isLibrary(name) ||
  /(^|\.)shaded\d*\.|^org\.(rocksdb|apache\.(commons|flink\.(kubernetes|yarn|optimizer)))\./.test(name);

/** Parsing every class of a fat jar would take several times as long as looking for these words in it. */
function mayMatter(library: ClassLibrary, name: string): boolean {
  const bytes = library.resource(`${name.replaceAll('.', '/')}.class`);
  const text = bytes && new TextDecoder('latin1').decode(bytes);
  return text === undefined || text.includes(MAIN_DESCRIPTOR) || ENVIRONMENTS.test(text);
}

/** The job's main class, why it is not known, or undefined if the classes hold no job. */
export function findMainClass(library: ClassLibrary): string | Gap | undefined {
  const definitions = definitionsOf(library);
  const find = (name: string): CompiledClass | undefined =>
    isBundled(name) ? undefined : definitions.find(name)?.compiled;
  function leadsToEnvironment(start: CompiledClass): boolean {
    const reached = new Set([start]);
    for (const each of reached) {
      if (namesEnvironment(each)) return true;
      for (const next of each.pool.classNames().map(find)) if (next) reached.add(next);
    }
    return false;
  }
  const stated = fromManifest(library);
  const statedClass = stated === undefined ? undefined : definitions.find(stated)?.compiled;
  if (statedClass && leadsToEnvironment(statedClass)) return stated;
  const classes = library
    .names()
    .filter((name) => !isBundled(name) && mayMatter(library, name))
    .flatMap((name) => find(name) ?? []);
  if (!classes.some(namesEnvironment)) return undefined;
  if (statedClass) return stated;
  const mains = classes.filter(hasMain);
  const jobs = mains.filter(leadsToEnvironment);
  const candidates = (jobs.length > 0 ? jobs : mains).map(({ name }) => name).sort();
  if (candidates.length === 1) return candidates[0];
  const reason =
    candidates.length === 0
      ? 'the classes build a job, but none of them has a main method'
      : `several classes have a main method: ${candidates.slice(0, 10).join(', ')}${candidates.length > 10 ? ' and more' : ''}`;
  return { reason, needs: 'main' };
}
