import { InputError } from '../../io/errors.ts';
import type { Definition, Definitions } from '../definition.ts';
import { packageOf } from '../type-text.ts';
import { accessOf, readSourceClass } from './class-model.ts';
import { sourceDefinition } from './code.ts';
import { type Declaration, declarationsOf } from './declarations.ts';
import { lombokSettings } from './lombok-config.ts';
import { type ClassIndex, Scope } from './scope.ts';
import { type Diagnostic, parseFile } from './syntax.ts';

export interface SourceText {
  readonly name: string;
  readonly text: string;
}

export function diagnosticError({ file, line, column, message }: Diagnostic): InputError {
  return new InputError(`${file}, line ${line}, column ${column}: ${message}.`);
}

function indexOf(declared: ReadonlyMap<string, Declaration>, others: Definitions): ClassIndex {
  const otherNames = new Set(others.names());
  // Source reaches a nested class through its outer one, which a library made from snapshots does not hold.
  for (const name of otherNames) if (name.lastIndexOf('$') > 0) otherNames.add(name.slice(0, name.lastIndexOf('$')));
  const supertypes = new Map<string, readonly string[]>();
  const index: ClassIndex = {
    has: (name) => declared.has(name) || otherNames.has(name),
    supertypes(name) {
      const cached = supertypes.get(name);
      if (cached) return cached;
      const declaration = declared.get(name);
      // Resolving a supertype's name may ask for these very supertypes.
      supertypes.set(name, []);
      let found;
      try {
        found = declaration ? new Scope(declaration, index).supertypes() : others.find(name)?.model;
      } finally {
        supertypes.delete(name);
      }
      const names = [found?.superclass ?? [], found?.interfaces ?? []].flat().map((type) => type.name);
      supertypes.set(name, names);
      return names;
    },
    isInherited(name, packagePrefix) {
      const declaration = declared.get(name);
      const access = declaration
        ? accessOf(declaration.node, declaration.outer?.kind === 'interface' ? 'public' : 'package')
        : others.find(name)?.model.access;
      return access === 'package' ? packageOf(name) === packageOf(packagePrefix) : access !== 'private';
    },
  };
  return index;
}

/** Parses source files. Names in them may also refer to `others`, and are resolved when a class is first asked for. */
export async function readSources(
  sources: readonly SourceText[],
  others: Definitions,
  lombokConfigs: readonly SourceText[] = [],
): Promise<{ definitions: Definitions; diagnostics: Diagnostic[] }> {
  const declared = new Map<string, Declaration>();
  const diagnostics: Diagnostic[] = [];
  const seen = new Set<string>();
  for (const { name, text } of sources) {
    const parsed = await parseFile(name, text);
    if (seen.has(parsed.root.text)) continue;
    seen.add(parsed.root.text);
    const file = declarationsOf(parsed);
    for (const diagnostic of file.diagnostics) diagnostics.push(diagnostic);
    for (const declaration of file.declarations) {
      const first = declared.get(declaration.name);
      const { line, column } = declaration.node;
      if (!first) declared.set(declaration.name, declaration);
      else if (first.file !== declaration.file)
        diagnostics.push({ file: name, line, column, message: `${first.name} is also defined in ${first.file.name}` });
    }
  }
  const index = indexOf(declared, others);
  const read = new Map<string, Definition>();
  function find(name: string): Definition | undefined {
    const declaration = declared.get(name);
    if (declaration && !read.has(name))
      read.set(
        name,
        sourceDefinition(
          readSourceClass(new Scope(declaration, index), lombokSettings(lombokConfigs, declaration.file.name)),
        ),
      );
    return read.get(name);
  }
  return { definitions: { names: () => [...declared.keys()], find }, diagnostics };
}
