import type { JavaClass, JavaMethod } from '../../java/model.ts';
import { typeText } from '../../java/type-text.ts';
import type { FlinkVersion } from '../../model/flink-version.ts';
import { allFields, type FindClass, interfacesOf, isStored, materialize, type OwnedField } from './class-hierarchy.ts';
import { boxedErasure, erasure, reflect, sameType, type Type } from './types.ts';

// Mirrors the conditions of TypeExtractor.analyzePojo. Each function gives the reason why a class fails one.

/** Why a class is no POJO, and the field to blame if there is one. */
export interface Flaw {
  readonly reason: string;
  readonly field?: string | undefined;
}

export function flawOfShape(models: readonly JavaClass[]): Flaw | undefined {
  const [model] = models as [JavaClass];
  const fields = allFields(models).filter(({ field }) => isStored(field));
  const names = fields.map(({ field }) => field.name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (model.access !== 'public') return { reason: 'it is not public' };
  if (model.isInner) return { reason: 'it is an inner class, which must be static' };
  if (repeated !== undefined) return { reason: `\`${repeated}\` is declared in a superclass too`, field: repeated };
  return fields.length === 0 ? { reason: 'it has no fields but static and transient ones' } : undefined;
}

export function flawOfMethods(models: readonly JavaClass[], isRecord: boolean): Flaw | undefined {
  const [model] = models as [JavaClass];
  const custom = models.flatMap(({ methods }) => methods).find(({ name }) => /^(read|write)Object$/.test(name));
  if (custom) return { reason: `it has a method named \`${custom.name}\`` };
  if (isRecord) return undefined;
  const bare = model.methods.find(({ name, parameters }) => name === '<init>' && parameters.length === 0);
  if (!bare) return model.isAbstract ? undefined : { reason: 'it has no constructor without arguments' };
  return bare.access === 'public' ? undefined : { reason: 'its constructor without arguments is not public' };
}

const OF_OBJECT: readonly JavaMethod[] = [
  { name: 'hashCode', access: 'public', parameters: [], returns: { kind: 'primitive', name: 'int' } },
  {
    name: 'toString',
    access: 'public',
    parameters: [],
    returns: { kind: 'class', name: 'java.lang.String', args: [] },
  },
];

const fold = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** Makes the test of a field's accessors for one class. `hierarchy` ends with its lineage. */
export function accessorRule(
  models: readonly JavaClass[],
  hierarchy: readonly Type[],
  find: FindClass,
  flink: FlinkVersion,
): (field: OwnedField) => Flaw | undefined {
  const [model] = models as [JavaClass];
  const methods = [...models, ...interfacesOf(models, find).flatMap((name) => find(name) ?? [])]
    .flatMap((owner) => [...owner.methods, ...(owner === model ? OF_OBJECT : [])].map((method) => ({ owner, method })))
    .filter(({ owner, method }) => method.access === 'public' && !(method.isStatic && owner.kind === 'interface'))
    .map(({ owner, method: { name, parameters, returns } }) => ({
      name: name.endsWith('_$eq') ? `${fold(name.slice(0, -4))}_$eq` : fold(name),
      parameters: parameters.map((parameter) => reflect(parameter, owner)),
      returns: reflect(returns, owner),
    }));

  return ({ owner, field }) => {
    if (field.access === 'public') return undefined;
    const declared = reflect(field.type, owner);
    const actual = materialize(declared, hierarchy, find);
    const fits = (type: Type): boolean =>
      sameType(type, declared) || sameType(type, actual) || erasure(type) === boxedErasure(declared);
    const name = fold(field.name);
    const getterNames = [`get${name}`, `is${name}`, name];
    const setterNames = [`set${name}`, `${name}_$eq`];
    if (flink.major === 2 && name.startsWith('is')) setterNames.push(`set${name.slice(2)}`);
    const getters = methods.filter((method) => getterNames.includes(method.name) && method.parameters.length === 0);
    const setters = methods.filter((method) => setterNames.includes(method.name) && method.parameters.length === 1);
    const typed = setters.filter(({ parameters }) => fits(parameters[0]!));
    const type = typeText(field.type);
    const lacks: string[] = [];
    if (!getters.some(({ returns }) => fits(returns)))
      lacks.push(getters.length > 0 ? `getter that returns ${type}` : 'getter');
    if (typed.length === 0) lacks.push(setters.length > 0 ? `setter that takes ${type}` : 'setter');
    else if (!typed.some(({ returns }) => ['void', model.name].includes(erasure(returns))))
      lacks.push('setter that returns void or this very class');
    if (lacks.length === 0) return undefined;
    const access = field.access === 'package' ? 'package-private' : field.access;
    return { reason: `\`${field.name}\` is ${access} and has no ${lacks.join(' and no ')}`, field: field.name };
  };
}
