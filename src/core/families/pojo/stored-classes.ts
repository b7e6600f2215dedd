import type { JavaClass, JavaField, JavaType } from '../../java/model.ts';
import { classType, typeText } from '../../java/type-text.ts';
import type { TypeSerializerSnapshot } from '../../model/snapshot.ts';
import { TUPLE } from '../basic/tuple.ts';
import { bareClass, type HoldsNull, partsOf, primitiveOf, typeOfSnapshot } from '../evolution/stored-types.ts';
import { TUPLE_CLASS } from '../extraction/platform.ts';
import { type PojoField, PojoSnapshot } from './snapshot.ts';

/** What the snapshots tell of the POJOs and of their superclasses, which they name only as those that declare fields. */
class StoredPojos {
  /** For each class, the snapshots of itself and of its subclasses. */
  readonly instances = new Map<string, Set<PojoSnapshot>>();
  private readonly ancestors = new Map<string, Set<string>>();
  /** For each class, the fields whose type differs between its snapshots. */
  private readonly variables = new Map<string, string[]>();

  constructor(pojos: readonly PojoSnapshot[]) {
    const relate = (snapshot: PojoSnapshot, className: string): void => {
      this.instances.set(className, (this.instances.get(className) ?? new Set()).add(snapshot));
      this.ancestors.set(snapshot.userClass, (this.ancestors.get(snapshot.userClass) ?? new Set()).add(className));
    };
    for (const pojo of pojos) {
      relate(pojo, pojo.userClass);
      for (const { declaringClass } of pojo.fields) if (declaringClass !== undefined) relate(pojo, declaringClass);
      for (const { snapshot } of pojo.subclasses)
        if (snapshot instanceof PojoSnapshot) relate(snapshot, pojo.userClass);
    }
    // A class that holds a generic one may turn out generic itself.
    for (let changed = true; changed; )
      changed = [...this.instances.keys()].filter((name) => this.widen(name)).length > 0;
  }

  /** A class and its superclasses, nearest first. Snapshots do not record the order: more descendants mean higher up. */
  hierarchy(name: string): string[] {
    const line = (descendant: string): string[] => {
      const height = (ancestor: string): number =>
        ancestor === descendant
          ? 0
          : new Set([...this.instances.get(ancestor)!].map(({ userClass }) => userClass)).size -
            (this.ancestors.has(ancestor) ? 0.5 : 0);
      return [...this.ancestors.get(descendant)!].sort(
        (left, right) => height(left) - height(right) || (left < right ? -1 : 1),
      );
    };
    const found = line(this.ancestors.has(name) ? name : [...this.instances.get(name)!][0]!.userClass);
    return found.slice(found.indexOf(name));
  }

  /** The stored fields of a class, inherited ones too, once for each snapshot that has them. */
  fields(name: string): PojoField[] {
    const hierarchy = this.hierarchy(name);
    return [...this.instances.get(name)!]
      .flatMap(({ fields }) => fields)
      .filter(({ declaringClass }) => declaringClass !== undefined && hierarchy.includes(declaringClass));
  }

  variablesOf(name: string): readonly string[] {
    return this.variables.get(name) ?? [];
  }

  typeOf(snapshot: TypeSerializerSnapshot): JavaType {
    return typeOfSnapshot(snapshot, ({ userClass, children }) =>
      this.variablesOf(userClass!).map((variable) => {
        const field = children.find(({ label }) => label === variable);
        return field ? this.typeOf(field.snapshot) : { kind: 'wildcard' };
      }),
    );
  }

  private widen(name: string): boolean {
    const known = this.variablesOf(name);
    const types = new Map<string, Set<string>>();
    for (const { name: field, snapshot } of this.fields(name)) {
      const type = this.typeOf(snapshot);
      const texts = types.get(field) ?? new Set();
      types.set(field, texts.add(typeText(type, (className) => className)));
    }
    const added = [...types].filter(([field, texts]) => texts.size > 1 && !known.includes(field));
    this.variables.set(name, [...known, ...added.map(([field]) => field)]);
    return added.length > 0;
  }
}

function pojoClass(name: string, pojos: StoredPojos, holdsNull: HoldsNull): JavaClass {
  const variables = pojos.variablesOf(name);
  const parameter = (field: string): string => (variables.length > 1 ? `T${variables.indexOf(field) + 1}` : 'T');
  const stored = new Map(pojos.fields(name).map((field) => [field.name, field]));
  const typeOf = (field: string): JavaType => {
    if (variables.includes(field)) return { kind: 'variable', name: parameter(field) };
    return stored.has(field) ? pojos.typeOf(stored.get(field)!.snapshot) : { kind: 'wildcard' };
  };
  const fields = [...stored.values()]
    .filter(({ declaringClass }) => declaringClass === name)
    .map(({ name: field, snapshot }): JavaField => {
      const primitive = variables.includes(field) || holdsNull(name, field) ? undefined : primitiveOf(snapshot);
      return {
        name: field,
        access: 'public',
        type: primitive ? { kind: 'primitive', name: primitive } : typeOf(field),
      };
    });
  const parent = pojos.hierarchy(name)[1];
  return {
    ...bareClass(name),
    fields,
    ...(variables.length > 0 && { typeParameters: variables.map((field) => ({ name: parameter(field) })) }),
    ...(parent !== undefined && { superclass: classType(parent, ...pojos.variablesOf(parent).map(typeOf)) }),
  };
}

/** The POJOs with their superclasses, and the subclasses of Tuple, whose elements may be generic POJOs. */
export function storedPojoClasses(snapshots: readonly TypeSerializerSnapshot[], holdsNull: HoldsNull): JavaClass[] {
  const pojos = new StoredPojos(snapshots.filter((snapshot) => snapshot instanceof PojoSnapshot));
  const tuples = snapshots.flatMap((snapshot) => {
    if (!TUPLE.is(snapshot)) return [];
    const elements = partsOf(snapshot).map((element) => pojos.typeOf(element));
    return { ...bareClass(snapshot.outer), superclass: classType(`${TUPLE_CLASS}${elements.length}`, ...elements) };
  });
  return [...[...pojos.instances.keys()].map((name) => pojoClass(name, pojos, holdsNull)), ...tuples];
}
