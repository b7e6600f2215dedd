import type { JavaClass, JavaType, PrimitiveName } from '../../java/model.ts';
import { arrayClassOf, boxOf, OBJECT, primitiveOfLetter } from '../../java/primitives.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';

/** A type as reflection shows it to Flink, or what stands in for a type argument that only a state descriptor has. */
export type Type =
  | { readonly kind: 'primitive'; readonly name: PrimitiveName }
  | NamedType
  | { readonly kind: 'array'; readonly component: Type }
  /** `name` starts with the class that declares the variable. */
  | { readonly kind: 'variable'; readonly name: string; readonly erased: string }
  | { readonly kind: 'wildcard' }
  /** Without a snapshot, nothing stored tells what the argument is. */
  | { readonly kind: 'stored'; readonly snapshot?: TypeSerializerSnapshot };

export interface NamedType {
  readonly kind: 'class';
  readonly name: string;
  readonly args: readonly Type[];
}

export const named = (name: string, args: readonly Type[] = []): NamedType => ({ kind: 'class', name, args });

export const variableName = (owner: string, name: string): string => `${owner}#${name}`;

/** A type that is written inside `owner`. */
export function reflect(type: JavaType, owner?: JavaClass): Type {
  switch (type.kind) {
    case 'class':
      return named(
        type.name,
        type.args.map((argument) => reflect(argument, owner)),
      );
    case 'array':
      return { kind: 'array', component: reflect(type.component, owner) };
    case 'variable': {
      const bound = owner?.typeParameters?.find(({ name }) => name === type.name)?.bound;
      const erased = bound?.kind === 'class' ? bound.name : OBJECT;
      return { kind: 'variable', name: variableName(owner?.name ?? '', type.name), erased };
    }
    default:
      return type;
  }
}

/** The name that `Class.getName` gives for the erased type. */
export function erasure(type: Type): string {
  switch (type.kind) {
    case 'array':
      return arrayClassOf(erasure(type.component));
    case 'variable':
      return type.erased;
    case 'class':
    case 'primitive':
      return type.name;
    default:
      return OBJECT;
  }
}

export const boxedErasure = (type: Type): string => (type.kind === 'primitive' ? boxOf(type.name) : erasure(type));

/** The reverse of `erasure`. */
export function typeOfClassName(name: string): JavaType {
  const [, brackets = '', rest = name] = /^(\[+)(.*)$/s.exec(name) ?? [];
  const primitive = brackets && primitiveOfLetter(rest);
  let type: JavaType = primitive
    ? { kind: 'primitive', name: primitive }
    : { kind: 'class', name: brackets ? rest.slice(1, -1) : name, args: [] };
  for (let left = Math.min(brackets.length, 255); left > 0; left--) type = { kind: 'array', component: type };
  return type;
}

/** The class that must be loaded for this one: itself, or an array's innermost component. */
export function elementClass(name: string): string | undefined {
  return name.startsWith('[') ? /^\[+L(.+);$/s.exec(name)?.[1] : name;
}

/** Whether reflection gives a `Class` for it. */
export function isPlainClass(type: Type): boolean {
  if (type.kind === 'array') return isPlainClass(type.component);
  return type.kind === 'primitive' || (type.kind === 'class' && type.args.length === 0);
}

export function sameType(left: Type, right: Type): boolean {
  if (left.kind === 'array') return right.kind === 'array' && sameType(left.component, right.component);
  if (left.kind === 'class') {
    return (
      right.kind === 'class' &&
      left.name === right.name &&
      left.args.length === right.args.length &&
      left.args.every((argument, index) => sameType(argument, right.args[index]!))
    );
  }
  return left.kind === right.kind && (!('name' in left) || left.name === (right as typeof left).name);
}
