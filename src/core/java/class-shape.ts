import type { JavaClass, JavaType } from './model.ts';
import { typeText } from './type-text.ts';

/** What the bytes of a class's objects depend on, as text that two releases of a job can be compared by. */
export interface ClassShape {
  readonly kind: JavaClass['kind'];
  readonly isAbstract?: true | undefined;
  readonly isFinal?: true | undefined;
  readonly typeParameters?: readonly string[] | undefined;
  readonly superclass?: string | undefined;
  /** The types of the fields that are stored, without the inherited ones. */
  readonly fields?: Readonly<Record<string, string>> | undefined;
  readonly constants?: readonly string[] | undefined;
  /** The job's classes that extend or implement it. */
  readonly subclasses?: readonly string[] | undefined;
  /** Digests of the methods that decide what becomes of a stored object, by their names. */
  readonly code?: Readonly<Record<string, string>> | undefined;
}

const fullText = (type: JavaType): string => typeText(type, String);

export function shapeOf(model: JavaClass): ClassShape {
  const { kind, isAbstract, isFinal, typeParameters, superclass, fields, constants } = model;
  const stored = fields.filter(({ isStatic, isTransient }) => !isStatic && !isTransient && kind !== 'enum');
  const sorted = stored.toSorted((left, right) => (left.name < right.name ? -1 : 1));
  return {
    kind,
    isAbstract: (kind === 'class' && isAbstract) || undefined,
    isFinal: (kind === 'class' && isFinal) || undefined,
    typeParameters: typeParameters?.length ? typeParameters.map(({ name }) => name) : undefined,
    superclass: superclass && fullText(superclass),
    fields: sorted.length > 0 ? Object.fromEntries(sorted.map(({ name, type }) => [name, fullText(type)])) : undefined,
    constants,
  };
}

/** The classes, primitives and variables in the text of a type, or in the JVM's name of an array. */
export const namesInType = (text: string): string[] => text.replace(/^\[+L|;$/g, '').match(/[^\s<>,?[\]]+/g) ?? [];

/** The types of a class's stored fields, inherited ones too. */
export function storedFields(name: string, find: (name: string) => ClassShape | undefined): Map<string, string> {
  const fields = new Map<string, string>();
  const line = new Set([name]);
  for (const each of line) {
    const { fields: own = {}, superclass } = find(each) ?? {};
    for (const [field, type] of Object.entries(own)) fields.set(fields.has(field) ? `${each}.${field}` : field, type);
    if (superclass !== undefined) line.add(namesInType(superclass)[0] ?? each);
  }
  return fields;
}
