import { packageOf, shortName } from '../../java/type-text.ts';

// How the files of a plan's `sources` are named.

export const isAvroFile = ({ name }: { readonly name: string }): boolean => /\.avsc$/i.test(name);

export function topLevelClass(name: string): string {
  return [packageOf(name), shortName(name).split('.')[0]].filter(Boolean).join('.');
}

export const fileOfClass = (name: string): string => `${topLevelClass(name).replaceAll('.', '/')}.java`;
