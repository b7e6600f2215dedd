import type { JavaType } from '../../java/model.ts';
import type { StoredField } from './generics.ts';
import { BOXES, classOf } from './graph.ts';
import type { KryoSetup } from './setup.ts';
import { type Fit, fitOf, type Rename, renameAmong } from '../evolution/renamed-field.ts';
import type { ClassMap } from './class-map.ts';
import { scalarSnapshot } from './convert-node.ts';
import { boxedText } from './differences.ts';

function kryoFit({ old, next, rename }: ClassMap, from: JavaType, to: JavaType): Fit | undefined {
  if (boxedText(from, rename) === boxedText(to)) return { converts: false };
  const [before, after] = [classOf(from), classOf(to)];
  if (before === undefined || after === undefined) return undefined;
  const scalarOf = (setup: KryoSetup, name: string): ReturnType<typeof scalarSnapshot> =>
    scalarSnapshot(setup, BOXES.get(name) ?? name);
  const [stored, wanted] = [scalarOf(old, before), scalarOf(next, after)];
  if (stored && wanted) return fitOf(stored, wanted);
  const isRelated = next.supertypes(rename(before)).has(after) || next.supertypes(after).has(rename(before));
  return isRelated ? { converts: true } : undefined;
}

export function kryoRename(
  classes: ClassMap,
  storedClass: string,
  removed: StoredField,
  gained: readonly StoredField[],
): Rename | undefined {
  const fits = gained.map(({ label, type }) => ({ name: label, fit: kryoFit(classes, removed.type, type) }));
  return renameAmong(storedClass, removed.label, fits);
}
