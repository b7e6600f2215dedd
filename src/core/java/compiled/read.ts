import { InputError } from '../../io/errors.ts';
import { type FileSet, readRange } from '../../io/source.ts';
import type { Definition, Definitions } from '../definition.ts';
import type { JavaClass, JavaType } from '../model.ts';
import { typeText } from '../type-text.ts';
import { readClassFile } from './class-file.ts';
import type { Jar } from './jar.ts';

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
export function agreed(
  definitions: readonly Definition[],
  remedy = 'Give only one of them, or build again.',
): Definition | undefined {
  const [first, ...others] = definitions;
  const other = first && others.find(({ model }) => shapeOf(model) !== shapeOf(first.model));
  if (!other) return first;
  throw new InputError(
    `${first.model.name} is defined differently in ${first.model.file} and in ${other.model.file}. ${remedy}`,
  );
}

/** The folders in which a multi-release jar holds classes for newer JDKs. */
function releaseFolders(jar: Jar): string[] {
  const folders = new Set([...jar.paths()].flatMap((path) => /^META-INF\/versions\/\d+\//.exec(path) ?? []));
  const manifest = folders.size > 0 ? jar.read('META-INF/MANIFEST.MF') : undefined;
  return manifest && /^Multi-Release: true\r?$/im.test(new TextDecoder().decode(manifest.bytes)) ? [...folders] : [];
}

/** Which variant a job loads depends on its JDK, so they must be stored alike. */
function variantIn(jar: Jar, folders: readonly string[], name: string): Definition | undefined {
  const schemaGroups = ['', ...folders].flatMap((folder) => classIn(jar, folder, name) ?? []);
  return agreed(
    schemaGroups,
    'Which of them Flink loads depends on its JDK. Unpack the jar and give the classes for that JDK.',
  );
}

function classIn(jar: Jar, folder: string, name: string): Definition | undefined {
  const path = `${name.replaceAll('.', '/')}.class`;
  const file = isGiven(path, 'class') && !name.includes('/') ? jar.read(folder + path) : undefined;
  if (!file) return undefined;
  const definition = readClassFile(file.bytes, file.name);
  if (definition.model.name === name) return definition;
  throw new InputError(`${file.name} holds another class, ${definition.model.name}.`);
}

/** A class loader asks for a path without a leading slash, and makes a slash of every dot in the name. */
const LOADABLE = /^[^/.][^.]*\.class$/;

function namesIn(jar: Jar): string[] {
  return [...jar.paths()]
    .filter((path) => LOADABLE.test(path) && isGiven(path, 'class'))
    .map((path) => path.slice(0, -'.class'.length).replaceAll('/', '.'));
}

/** Class files are read at once, since only their content names them. A jar's classes are read when asked for. */
export async function readCompiled(files: FileSet): Promise<Definitions> {
  const jars: Jar[] = [];
  const loose = new Map<string, Definition[]>();
  for (const file of files) {
    if (isGiven(file.name, 'class')) {
      const definition = readClassFile((await readRange(file)).bytes, file.name);
      loose.set(definition.model.name, [...(loose.get(definition.model.name) ?? []), definition]);
    } else if (isGiven(file.name, 'jar')) {
      jars.push(await (await import('./jar.ts')).openJar(file));
    }
  }
  const releases = jars.map(releaseFolders);
  const found = new Map<string, Definition | undefined>();
  let names: readonly string[] | undefined;
  return {
    names: () => (names ??= [...new Set([...loose.keys(), ...jars.flatMap(namesIn)])]),
    find(name) {
      if (!found.has(name))
        found.set(
          name,
          agreed([...(loose.get(name) ?? []), ...jars.flatMap((jar, at) => variantIn(jar, releases[at]!, name) ?? [])]),
        );
      return found.get(name);
    },
    resource: (path) => jars.reduce<Uint8Array | undefined>((bytes, jar) => bytes ?? jar.read(path)?.bytes, undefined),
  };
}
