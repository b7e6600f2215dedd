import { OBJECT } from '../../java/primitives.ts';
import { OBJECT_ARRAY } from '../basic/arrays.ts';
import { EITHER } from '../basic/either.ts';
import { KryoSnapshot } from '../kryo/snapshot.ts';
import { PojoSnapshot } from '../pojo/snapshot.ts';
import { TUPLE } from '../basic/tuple.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { allFields, type FindClass, isStored, hierarchyOf, materialize } from '../extraction/class-hierarchy.ts';
import { elementsOf, isDeclaredOnly, typeOfSnapshot, withoutNullable } from './stored-types.ts';
import { type NamedType, named, reflect, type Type, variableName } from '../extraction/types.ts';

// A state's type arguments are in its descriptor, which no class file shows. They are read back from what was stored.

export interface StoredNames {
  readonly find: FindClass;
  /** The name that a stored class has in the new job. */
  readonly rename: (className: string) => string;
  /** The stored field that a field of the new class continues. */
  readonly storedField: (pojo: PojoSnapshot, field: string) => TypeSerializerSnapshot | undefined;
}

/** An argument that Flink could not resolve either. */
const RAW: Type = { kind: 'wildcard' };

function substitute(type: Type, hierarchy: readonly Type[], find: FindClass): Type {
  if (type.kind === 'array') return { kind: 'array', component: substitute(type.component, hierarchy, find) };
  if (type.kind === 'class')
    return named(
      type.name,
      type.args.map((argument) => substitute(argument, hierarchy, find)),
    );
  const actual = materialize(type, hierarchy, find);
  if (actual === type) return type;
  // Only classes lower in the lineage can fill in what is left, which also ends a circle.
  return substitute(actual, hierarchy.slice(0, -1), find);
}

/** Notes what the variables in `declared` stood for, given that the type was `actual`. */
function bind(declared: Type, actual: Type, bound: Map<string, Type>): void {
  if (declared.kind === 'variable') {
    const known = bound.get(declared.name);
    const isOpen = actual.kind === 'stored' && !actual.snapshot;
    if (!isOpen && (!known || known === RAW)) bound.set(declared.name, actual);
  } else if (declared.kind === 'array') {
    if (actual === RAW || actual.kind === 'array')
      bind(declared.component, actual.kind === 'array' ? actual.component : RAW, bound);
  } else if (declared.kind === 'class' && actual.kind === 'class' && declared.name === actual.name) {
    declared.args.forEach((argument, index) => bind(argument, actual.args[index] ?? RAW, bound));
  }
}

function argumentsOf(className: string, stored: TypeSerializerSnapshot, names: StoredNames): Type[] {
  const { types, models } = hierarchyOf(className, names.find);
  const parameters = models[0]?.typeParameters ?? [];
  if (parameters.length === 0) return [];
  const bound = new Map<string, Type>();
  for (const { owner, field } of allFields(models).filter((owned) => isStored(owned.field))) {
    const part =
      stored instanceof PojoSnapshot
        ? names.storedField(stored, field.name)
        : stored.children.find(({ label }) => label === field.name)?.snapshot;
    if (part) bind(substitute(reflect(field.type, owner), types, names.find), declaredType(part, names), bound);
  }
  return parameters.map(({ name }) => bound.get(variableName(className, name)) ?? { kind: 'stored' });
}

/** The type that the new job declares where the old one stored this snapshot, with its type arguments. */
export function declaredType(stored: TypeSerializerSnapshot, names: StoredNames): Type {
  if (isDeclaredOnly(stored)) return { kind: 'stored', snapshot: stored };
  const parts = (): Type[] => elementsOf(stored).map((part) => declaredType(part, names));
  if (OBJECT_ARRAY.is(stored)) return { kind: 'array', component: parts()[0]! };
  if (stored instanceof PojoSnapshot || TUPLE.is(stored)) {
    const className = names.rename(stored.userClass!);
    return named(className, argumentsOf(className, stored, names));
  }
  if (stored instanceof KryoSnapshot && stored.userClass === OBJECT) return RAW;
  const type = reflect(
    typeOfSnapshot(stored.userClass ? stored.withUserClass!(names.rename(stored.userClass)) : stored),
  );
  return EITHER.is(stored) || withoutNullable(stored) !== stored ? named((type as NamedType).name, parts()) : type;
}
