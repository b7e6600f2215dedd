import { settle } from '../bytes/pending.ts';
import { type FileSet, readText } from '../bytes/source.ts';
import type { Definition, Definitions } from './definition.ts';
import type { ClassLibrary, Constant, JavaClass } from './model.ts';
import type { SourceText } from './source/read.ts';
import type { Diagnostic } from './source/syntax.ts';

export type { Diagnostic, SourceText };

class Library implements ClassLibrary {
  constructor(readonly definitions: Definitions) {}

  get(name: string): JavaClass | undefined {
    return this.definitions.find(name)?.model;
  }

  initialValue(className: string, field: string): Constant {
    const stated = this.get(className)?.fields.find(({ name }) => name === field)?.initial;
    return stated ?? { known: false, reason: 'initialisers are not evaluated' };
  }

  names(): readonly string[] {
    return this.definitions.names();
  }
}

function definitionsOf(library: ClassLibrary): Definitions {
  if (library instanceof Library) return library.definitions;
  return {
    names: () => library.names(),
    find(name) {
      const model = library.get(name);
      return model && { model };
    },
  };
}

/** A library of plain models, such as those made from stored snapshots or edited in the field table. */
export function libraryOf(classes: readonly JavaClass[]): ClassLibrary {
  const byName = new Map(classes.map((model): [string, Definition] => [model.name, { model }]));
  return new Library({ names: () => [...byName.keys()], find: (name) => byName.get(name) });
}

/** The classes of all the libraries. Where several have a class, the first one's counts. */
export function overlay(...libraries: readonly ClassLibrary[]): ClassLibrary {
  const layers = libraries.map(definitionsOf);
  return new Library({
    names: () => [...new Set(layers.flatMap((layer) => layer.names()))],
    find: (name) => layers.reduce<Definition | undefined>((found, layer) => found ?? layer.find(name), undefined),
  });
}

export interface ParsedSources {
  /** What could be made out. With any diagnostic, a class may lack members: judge nothing by it. */
  readonly classes: readonly JavaClass[];
  readonly diagnostics: readonly Diagnostic[];
  /** These classes over those of `base`. */
  readonly library: ClassLibrary;
}

/** For an editor: reads source that may be half typed. Its names may refer to the classes of `base`. */
export async function parseSources(sources: readonly SourceText[], base = libraryOf([])): Promise<ParsedSources> {
  const { readSources } = await import('./source/read.ts');
  const { definitions, diagnostics } = await readSources(sources, definitionsOf(base));
  const library = overlay(new Library(definitions), base);
  const classes = await settle(() => definitions.names().map((name) => library.get(name)!));
  return { classes, diagnostics, library };
}

/** The classes among the files; other files are ignored. Source that does not parse is an `InputError`. */
export async function loadClasses(files: FileSet): Promise<ClassLibrary> {
  const sources: SourceText[] = [];
  for (const file of files)
    if (/\.java$/i.test(file.name)) sources.push({ name: file.name, text: await readText(file) });
  if (sources.length === 0) return libraryOf([]);
  const { readSources, diagnosticError } = await import('./source/read.ts');
  const { definitions, diagnostics } = await readSources(sources, definitionsOf(libraryOf([])));
  if (diagnostics[0]) throw diagnosticError(diagnostics[0]);
  return new Library(definitions);
}
