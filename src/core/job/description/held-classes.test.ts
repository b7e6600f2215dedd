import { expect, test } from 'vitest';
import { classesWithin, partsOfSchema, typesOfPart } from './held-classes.ts';

const shapes = {
  'a.Box': { kind: 'class', typeParameters: ['K', 'T'], fields: { items: 'java.util.List<T>' } },
  'a.Dog': { kind: 'class', fields: { name: 'java.lang.String' } },
  'java.lang.Object': { kind: 'class', subclasses: ['a.Dog'] },
};
const find = (name) => shapes[name];
const list = { userClass: 'java.util.List', children: [] };
const box = { userClass: 'a.Box', declaringClasses: ['a.Box'], children: [{ label: 'items', snapshot: list }] };
const pair = { children: [{ label: 'f1', snapshot: list }] };

test.each([
  ['Tuple2<a.Dog, java.util.List<java.lang.String>>', pair, []],
  ['Tuple2<java.lang.String, java.util.List<java.util.Set<a.Dog>>>', pair, ['a.Dog']],
  ['a.Box<java.util.Map<java.lang.Long, java.lang.Long>, a.Dog>', box, ['a.Dog']],
  ['a.Box<a.Dog, java.lang.String>', box, []],
  ['a.Box', box, ['java.lang.Object', 'a.Dog']],
  [undefined, list, ['java.lang.Object', 'a.Dog']],
])('the list within %s holds only what its own arguments allow', (javaType, value, held) => {
  expect(classesWithin(typesOfPart(partsOfSchema({ value }, javaType, find).at(-1)), find)).toEqual(held);
});
