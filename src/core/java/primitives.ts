import type { PrimitiveName } from './model.ts';

export const OBJECT = 'java.lang.Object';

/** Each keyword's box, and its letter in descriptors and in the names of array classes. */
const PRIMITIVES: Readonly<Record<PrimitiveName, readonly [box: string, letter: string]>> = {
  boolean: ['Boolean', 'Z'],
  byte: ['Byte', 'B'],
  char: ['Character', 'C'],
  short: ['Short', 'S'],
  int: ['Integer', 'I'],
  long: ['Long', 'J'],
  float: ['Float', 'F'],
  double: ['Double', 'D'],
  void: ['Void', 'V'],
};

const NAMES = Object.keys(PRIMITIVES) as PrimitiveName[];

export const isPrimitiveName = (name: string): name is PrimitiveName => Object.hasOwn(PRIMITIVES, name);

export const boxOf = (name: PrimitiveName): string => `java.lang.${PRIMITIVES[name][0]}`;

export const letterOf = (name: PrimitiveName): string => PRIMITIVES[name][1];

export const primitiveOfLetter = (letter: string): PrimitiveName | undefined =>
  NAMES.find((name) => letterOf(name) === letter);

/** All but `void`. */
export const VALUE_PRIMITIVES: readonly PrimitiveName[] = NAMES.filter((name) => name !== 'void');

/** The name that `Class.getName` gives an array of this class or primitive type. */
export function arrayClassOf(component: string): string {
  if (isPrimitiveName(component)) return `[${letterOf(component)}`;
  return component.startsWith('[') ? `[${component}` : `[L${component};`;
}
