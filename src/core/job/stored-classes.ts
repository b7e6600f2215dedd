import type { ClassType, JavaClass, JavaField, JavaType } from '../java/model.ts';
import { classType, typeText } from '../java/type-text.ts';
import type { Savepoint } from '../savepoint/savepoint.ts';
import { EnumSnapshot } from '../families/enum/snapshot.ts';
import { type PojoField, PojoSnapshot } from '../families/pojo/snapshot.ts';
import { TUPLE } from '../families/basic/tuple.ts';
import type { TypeSerializerSnapshot } from '../model/snapshot.ts';
import { isProvided, TUPLE_CLASS } from '../families/extraction/platform.ts';
import { storedIndex } from './stored-index.ts';
import { partsOf, primitiveOf, typeOfSnapshot } from '../families/evolution/stored-types.ts';

/** Whether the field, by its declaring class, is known to hold a null somewhere. */
export type HoldsNull = (className: string, field: string) => boolean;

const bareClass = (name: string): JavaClass => ({
  name,
  kind: 'class',
  access: 'public',
  fields: [],
  methods: [{ name: '<init>', access: 'public', parameters: [], returns: { kind: 'primitive', name: 'void' } }],
});

/** What the snapshots tell of the POJOs and of their superclasses, which they name only as those that declare fields. */
class PojoFamilies {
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
    return typeOfSnapshot(snapshot, ({ userClass, fields }) =>
      this.variablesOf(userClass).map((variable) => {
        const field = fields.find(({ name }) => name === variable);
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

function pojoClass(name: string, families: PojoFamilies, holdsNull: HoldsNull): JavaClass {
  const variables = families.variablesOf(name);
  const parameter = (field: string): string => (variables.length > 1 ? `T${variables.indexOf(field) + 1}` : 'T');
  const stored = new Map(families.fields(name).map((field) => [field.name, field]));
  const typeOf = (field: string): JavaType => {
    if (variables.includes(field)) return { kind: 'variable', name: parameter(field) };
    return stored.has(field) ? families.typeOf(stored.get(field)!.snapshot) : { kind: 'wildcard' };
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
  const parent = families.hierarchy(name)[1];
  return {
    ...bareClass(name),
    fields,
    ...(variables.length > 0 && { typeParameters: variables.map((field) => ({ name: parameter(field) })) }),
    ...(parent !== undefined && { superclass: classType(parent, ...families.variablesOf(parent).map(typeOf)) }),
  };
}

/** Classes from which Flink would extract these snapshots. `snapshots` must include the nested ones. */
export function classesOfSnapshots(
  snapshots: readonly TypeSerializerSnapshot[],
  holdsNull: HoldsNull = () => false,
): JavaClass[] {
  const families = new PojoFamilies(snapshots.filter((snapshot) => snapshot instanceof PojoSnapshot));
  const classes = new Map([...families.instances.keys()].map((name) => [name, pojoClass(name, families, holdsNull)]));
  for (const snapshot of snapshots) {
    if (snapshot instanceof EnumSnapshot) {
      const constants = [...new Set([...(classes.get(snapshot.userClass)?.constants ?? []), ...snapshot.constants])];
      classes.set(snapshot.userClass, { ...bareClass(snapshot.userClass), kind: 'enum', methods: [], constants });
    } else if (TUPLE.is(snapshot)) {
      const parts = partsOf(snapshot).map((part) => families.typeOf(part));
      const superclass: ClassType = classType(`${TUPLE_CLASS}${parts.length}`, ...parts);
      classes.set(snapshot.outer, { ...bareClass(snapshot.outer), superclass });
    }
  }
  return [...classes.values()].filter(({ name }) => !isProvided(name));
}

/**
 * The job's POJOs, enums and Tuple subclasses, as far as the savepoint tells: the start of the field table and of the
 * generated source. A snapshot cannot tell `int` from `Integer`, so a field is primitive unless it is known to hold null.
 */
export function storedClasses(savepoint: Savepoint, holdsNull?: HoldsNull): JavaClass[] {
  return classesOfSnapshots(storedIndex(savepoint).snapshots, holdsNull);
}
