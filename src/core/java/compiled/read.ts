import { InputError } from '../../bytes/errors.ts';
import { Pending } from '../../bytes/pending.ts';
import { type FileSet, readRange } from '../../bytes/source.ts';
import type { Definition, Definitions } from '../definition.ts';
import type { JavaClass, JavaType } from '../model.ts';
import { typeText } from '../type-text.ts';
import { readClassFile } from './class-file.ts';

const PREFETCHED_CLASSES = 64;

/** Whether a file holds a class: not a module's or package's description, another JDK's variant or macOS's metadata. */
export function isGiven(path: string, extension: 'java' | 'class' | 'jar'): boolean {
  const isOther = /(^|\/)(META-INF\/|\._[^/]*$|(module|package)-info\.\w+$)/.test(path);
  return path.toLowerCase().endsWith(`.${extension}`) && !isOther;
}

/** What decides how a class is stored. Source that was not resolved has only short names to compare. */
function shapeOf({ kind, superclass, fields, constants }: JavaClass): string {
  const text = (type: JavaType): string => typeText(type, (name) => name.replace(/.*[.$]/, ''));
  const stored = fields.filter((field) => !field.isStatic && !field.isTransient);
  return JSON.stringify([
    kind,
    superclass && text(superclass),
    stored.map(({ name, type }) => [name, text(type)]),
    constants,
  ]);
}

/** The first of a class's definitions, if they agree: a project's folder holds its source, its classes and its jar. */
export function agreed(definitions: readonly Definition[]): Definition | undefined {
  const [first, ...others] = definitions;
  const other = first && others.find(({ model }) => shapeOf(model) !== shapeOf(first.model));
  if (!other) return first;
  throw new InputError(
    `${first.model.name} is defined differently in ${first.model.file} and in ${other.model.file}. Give only one of them, or build again.`,
  );
}

function namesIn(type: JavaType | undefined): string[] {
  if (type?.kind === 'class') return [type.name, ...type.args.flatMap(namesIn)];
  return type?.kind === 'array' ? namesIn(type.component) : [];
}

/** The classes that whoever asks for this one is likely to ask for next. */
function referenced({ superclass, interfaces = [], fields }: JavaClass): string[] {
  return [superclass, ...interfaces, ...fields.filter(({ isStatic }) => !isStatic).map(({ type }) => type)].flatMap(
    namesIn,
  );
}

/** Class files are read at once, since only their content names them. A jar's classes are read when asked for. */
export async function readCompiled(files: FileSet): Promise<Definitions> {
  const places = new Map<string, (() => Promise<Definition>)[]>();
  const add = (name: string, read: () => Promise<Definition>): unknown =>
    places.set(name, [...(places.get(name) ?? []), read]);
  for (const file of files) {
    if (isGiven(file.name, 'class')) {
      const definition = readClassFile((await readRange(file)).bytes, file.name);
      add(definition.model.name, async () => definition);
    } else if (isGiven(file.name, 'jar')) {
      const { jarEntries } = await import('./jar.ts');
      for (const entry of await jarEntries(file)) {
        if (!isGiven(entry.path, 'class')) continue;
        const name = entry.path.slice(0, -'.class'.length).replaceAll('/', '.');
        add(name, async () => {
          const definition = readClassFile(await entry.read(), `${file.name}!/${entry.path}`);
          if (definition.model.name === name) return definition;
          throw new InputError(`${entry.path} in ${file.name} holds another class, ${definition.model.name}.`);
        });
      }
    }
  }

  // A failure is kept until its class is asked for: one that was only fetched ahead may never be.
  const loaded = new Map<string, PromiseSettledResult<Definition | undefined>>();
  async function load(first: string): Promise<void> {
    const wanted = new Set([first]);
    for (const name of wanted) {
      if (loaded.has(name)) continue;
      const [result] = await Promise.allSettled([Promise.all(places.get(name)!.map((read) => read())).then(agreed)]);
      if (!loaded.has(name)) loaded.set(name, result);
      for (const next of result.status === 'fulfilled' ? referenced(result.value!.model) : [])
        if (places.has(next) && wanted.size < PREFETCHED_CLASSES) wanted.add(next);
    }
  }
  if (!files.some(({ name }) => isGiven(name, 'jar'))) for (const name of places.keys()) await load(name);

  const names = [...places.keys()];
  return {
    names: () => names,
    find(name) {
      if (!places.has(name)) return undefined;
      const result = loaded.get(name);
      if (!result) throw new Pending(load(name));
      if (result.status === 'rejected') throw result.reason;
      return result.value;
    },
  };
}
