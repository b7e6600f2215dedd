import { LIMITS } from '../../io/limits.ts';
import type { JavaClass, JavaField } from '../../java/model.ts';
import { OBJECT } from '../../java/primitives.ts';
import { type NamedType, named, reflect, type Type, variableName } from './types.ts';

/** Finds a class of the job or of the platform. */
export type FindClass = (name: string) => JavaClass | undefined;

/** A class and its superclasses, nearest first. */
export interface ClassHierarchy {
  readonly types: readonly NamedType[];
  readonly models: readonly JavaClass[];
  /** The class at which the line breaks off, because it is not at hand. */
  readonly missing?: string | undefined;
}

export function hierarchyOf(type: NamedType | string, find: FindClass): ClassHierarchy {
  const types: NamedType[] = [];
  const models: JavaClass[] = [];
  let current: NamedType | undefined = typeof type === 'string' ? named(type) : type;
  while (current && current.name !== OBJECT) {
    const model = find(current.name);
    // Source can declare a circle, which no compiler accepts.
    if (!model || models.includes(model) || models.length > LIMITS.nesting)
      return { types, models, missing: current.name };
    types.push(current);
    models.push(model);
    current = model.superclass && (reflect(model.superclass, model) as NamedType);
  }
  return { types, models };
}

/** The names of all interfaces of these classes, as far as they are at hand. */
export function interfacesOf(models: readonly JavaClass[], find: FindClass): string[] {
  const direct = (model: JavaClass | undefined): string[] => model?.interfaces?.map(({ name }) => name) ?? [];
  const names = new Set(models.flatMap(direct));
  for (const name of names) for (const inherited of direct(find(name))) names.add(inherited);
  return [...names];
}

export function extendsClass(subclass: string, base: string, find: FindClass): boolean {
  const { models, missing } = hierarchyOf(subclass, find);
  return missing === base || models.some(({ name }) => name === base);
}

export interface OwnedField {
  readonly owner: JavaClass;
  readonly field: JavaField;
}

export const isStored = (field: JavaField): boolean => !field.isStatic && !field.isTransient;

export function allFields(models: readonly JavaClass[]): OwnedField[] {
  return models.flatMap((owner) => owner.fields.map((field) => ({ owner, field })));
}

/** Mirrors PojoFieldUtils: a field is looked for in the class and then upwards, whatever its modifiers. */
export function findField(className: string, name: string, find: FindClass): OwnedField | undefined {
  for (const owner of hierarchyOf(className, find).models) {
    const field = owner.fields.find((one) => one.name === name);
    if (field) return { owner, field };
  }
  return undefined;
}

/** What a type variable stands for, given the types being analysed, outermost first. */
export function materialize(type: Type, hierarchy: readonly Type[], find: FindClass): Type {
  let current = type;
  for (const outer of hierarchy.toReversed()) {
    if (outer.kind !== 'class' || outer.args.length === 0) continue;
    find(outer.name)?.typeParameters?.forEach(({ name }, index) => {
      if (current.kind === 'variable' && current.name === variableName(outer.name, name))
        current = outer.args[index] ?? current;
    });
  }
  return current;
}
