import { OBJECT } from '../../java/primitives.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { OBJECT_ARRAY } from '../basic/arrays.ts';
import { EITHER } from '../basic/either.ts';
import { TUPLE } from '../basic/tuple.ts';
import { allFields, type FindClass, hierarchyOf, isStored, materialize } from '../extraction/class-hierarchy.ts';
import { named, type NamedType, reflect, type Type, variableName } from '../extraction/types.ts';
import { JobClasses } from './job-classes.ts';
import { elementsOf, isDeclaredOnly, typeOfSnapshot, withoutNullable } from './stored-types.ts';

// A state's type arguments are in its descriptor, which no class file shows. They are read back from what was stored.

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
  // Only classes lower in the hierarchy can fill in what is left, which also ends a circle.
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

function argumentsOf(className: string, stored: TypeSerializerSnapshot, job: JobClasses): Type[] {
  const { types, models } = hierarchyOf(className, job.find);
  const parameters = models[0]?.typeParameters ?? [];
  if (parameters.length === 0) return [];
  const bound = new Map<string, Type>();
  for (const { owner, field } of allFields(models).filter((owned) => isStored(owned.field))) {
    const part = job.storedField(stored, field.name);
    if (part) bind(substitute(reflect(field.type, owner), types, job.find), declaredType(part, job), bound);
  }
  return parameters.map(({ name }) => bound.get(variableName(className, name)) ?? { kind: 'stored' });
}

/** The type that the new job declares where the old one stored this snapshot, with its type arguments. */
export function declaredType(stored: TypeSerializerSnapshot, job: JobClasses): Type {
  if (isDeclaredOnly(stored)) return { kind: 'stored', snapshot: stored };
  const parts = (): Type[] => elementsOf(stored).map((part) => declaredType(part, job));
  if (OBJECT_ARRAY.is(stored)) return { kind: 'array', component: parts()[0]! };
  if (stored.declaringClasses || TUPLE.is(stored)) {
    const className = job.rename(stored.userClass!);
    return named(className, argumentsOf(className, stored, job));
  }
  if (stored.userClass === OBJECT) return RAW;
  const type = reflect(typeOfSnapshot(stored.userClass ? stored.withUserClass!(job.rename(stored.userClass)) : stored));
  return EITHER.is(stored) || withoutNullable(stored) !== stored ? named((type as NamedType).name, parts()) : type;
}
