import type { ClassLibrary } from './model.ts';
import { packageOf } from './type-text.ts';

/** A fat jar has tens of thousands of classes, and each would have to be read. */
const MOST_SEARCHED = 2000;

const found = new WeakMap<ClassLibrary, Map<string, readonly string[]>>();

function search(className: string, classes: ClassLibrary): string[] {
  const model = classes.get(className);
  if (!model || model.isFinal || model.kind === 'record' || model.kind === 'enum') return [];
  const own = packageOf(className);
  const within = (prefix: string): string[] => classes.names().filter((name) => name.startsWith(prefix));
  const near = ['', own.split('.').slice(0, 2).join('.'), own].map(within);
  return (near.find(({ length }) => length <= MOST_SEARCHED) ?? []).filter((name) => {
    const supertypes = new Set([name]);
    for (const one of supertypes) {
      const { superclass, interfaces = [] } = classes.get(one) ?? {};
      for (const parent of superclass ? [superclass, ...interfaces] : interfaces) supertypes.add(parent.name);
    }
    return name !== className && supertypes.has(className);
  });
}

/** The classes that extend or implement one. In a large library, only packages near its own are searched. */
export function subclassesOf(className: string, classes: ClassLibrary | undefined): readonly string[] {
  if (!classes) return [];
  const known = found.get(classes) ?? new Map<string, readonly string[]>();
  found.set(classes, known);
  if (!known.has(className)) known.set(className, search(className, classes));
  return known.get(className)!;
}
